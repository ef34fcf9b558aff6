id: xpath-injection
title: An XPath query that is built from input
severity: medium
cwe: 643
reason: >-
  A quote in the value ends it, and the rest becomes part of the query, which can then read any node.
fix: >-
  Pass the value as a variable of the query, or compare it in code.
code:
  python ruby:
    - call: '.xpath'
      value: '/.*\[.*\{\}'
      when: {input: medium}
  java:
    - call: '.{evaluate,compile}'
      value: '/.*\[.*\{\}'
      when: {input: medium}
  csharp:
    - call: '.{SelectNodes,SelectSingleNode}'
      value: '/.*\[.*\{\}'
      when: {input: medium}
examples:
  python:
    flagged: |
      from flask import request

      def view():
          tree.xpath("//user[@name='" + request.args["name"] + "']")
    fixed: |
      from flask import request

      def view():
          tree.xpath("//user[@name=$name]", name=request.args["name"])
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          page.xpath("//user[@name='#{params[:name]}']")
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          page.xpath("//user[@name=$name]", nil, name: params[:name])
        end
      end
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              xpath.evaluate("//user[@name='" + request.getParameter("name") + "']", page);
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              xpath.setXPathVariableResolver(it -> request.getParameter("name"));
              xpath.evaluate("//user[@name=$name]", page);
          }
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              page.SelectNodes("//user[@name='" + Request.Query["name"] + "']");
          }
      }
    fixed: |
      class App {
          void Run() {
              page.Descendants("user").Where(it => it.Name == Request.Query["name"]);
          }
      }

id: regex-injection
title: A regular expression that comes from input
severity: medium
cwe: 1333
reason: >-
  A short pattern can make a backtracking engine run for hours.
fix: >-
  Escape the text, so that it matches only itself.
code:
  python:
    - call: 're.{compile,search,match,fullmatch,findall,sub}'
      when: {input: medium}
      sanitisers: re.escape
  javascript:
    - call: RegExp
      when: {input: medium}
      sanitisers: '.{replace,escape,escapeRegExp}'
  java:
    - call: 'Pattern.{compile,matches}'
      when: {input: medium}
  ruby:
    - call: Regexp.new
      when: {input: medium}
      sanitisers: Regexp.escape
examples:
  python:
    flagged: |
      import re
      from flask import request

      def view():
          re.search(request.args["q"], text)
    fixed: |
      import re
      from flask import request

      def view():
          re.search(re.escape(request.args["q"]), text)
  javascript:
    flagged: |
      app.get("/", (req, res) => {
        new RegExp(req.query.q);
      });
    fixed: |
      app.get("/", (req, res) => {
        new RegExp(RegExp.escape(req.query.q));
      });
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              Pattern.compile(request.getParameter("q"));
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              Pattern.compile(Pattern.quote(request.getParameter("q")));
          }
      }
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          Regexp.new(params[:q])
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          Regexp.new(Regexp.escape(params[:q]))
        end
      end

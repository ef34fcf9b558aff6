id: class-from-input
title: A class, a module or a method that input names
severity: high
cwe: 470
reason: >-
  Whoever chooses the name can run code that was never meant to be reached from a request.
fix: >-
  Look the name up in a fixed table.
code:
  python:
    - call: importlib.import_module __import__
      value: '^\{\}$'
      when: {input: high}
  javascript:
    - call: require import
      when: {input: high}
  java:
    - call: Class.forName
      value: '^\{\}$'
      when: {input: high}
  php:
    - call: 'call_user_func{,_array}'
      unless: '^\['
      when: {input: high}
  ruby:
    - call: '.{constantize,safe_constantize}'
      argument: receiver
      value: '^\{\}$'
      when: {input: high}
    - call: 'send .{send,public_send}'
      value: '^\{\}$'
      when: {input: high}
examples:
  python:
    flagged: |
      import importlib
      from flask import request

      def view():
          importlib.import_module(request.args["format"])
    fixed: |
      from flask import request

      def view():
          FORMATS[request.args["format"]]
  javascript:
    flagged: |
      app.get("/", (req, res) => {
        import(req.query.format);
      });
    fixed: |
      app.get("/", (req, res) => {
        formats.get(req.query.format);
      });
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              Class.forName(request.getParameter("format"));
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              FORMATS.get(request.getParameter("format"));
          }
      }
  php:
    flagged: |
      <?php
      call_user_func($_GET["action"]);
    fixed: |
      <?php
      call_user_func(ACTIONS[$_GET["action"]]);
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          params[:kind].constantize
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          KINDS.fetch(params[:kind])
        end
      end

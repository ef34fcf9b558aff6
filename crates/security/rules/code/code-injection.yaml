id: code-injection
title: Input that is run as code
severity: high
cwe: 94
reason: >-
  What is evaluated can do all that the program can. No filter on the text makes that safe.
fix: >-
  Parse the data with a parser for its format, or look the action up in a fixed table.
code:
  python:
    - call: eval exec
      when: {input: high, variable: low}
  javascript:
    - call: 'eval vm.{runInNewContext,runInThisContext,runInContext,Script,compileFunction}'
      when: {input: high, variable: low}
    - call: Function
      argument: all
      when: {input: high}
  java kotlin:
    - call: >-
        ScriptEngine*.eval .getEngineByName.eval GroovyShell.{evaluate,parse} .parseExpression MVEL.eval
        Ognl.getValue
      when: {input: high}
  csharp:
    - call: 'CSharpScript.{EvaluateAsync,RunAsync}'
      when: {input: high, variable: low}
  php:
    - call: eval
      when: {input: high, variable: low}
    - call: include
      when: {input: high}
      sanitisers: basename
  ruby:
    - call: eval Kernel.eval
      when: {input: high, variable: low}
    - call: '.{instance_eval,class_eval,module_eval}'
      when: {input: high}
examples:
  python:
    flagged: |
      from flask import request

      def view():
          return eval(request.args["sum"])
    fixed: |
      import ast
      from flask import request

      def view():
          return ast.literal_eval(request.args["sum"])
  javascript:
    flagged: |
      app.get("/", (req, res) => {
        res.json(eval(req.body.filter));
      });
    fixed: |
      app.get("/", (req, res) => {
        res.json(JSON.parse(req.body.filter));
      });
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              new SpelExpressionParser().parseExpression(request.getParameter("rule"));
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              rules.get(request.getParameter("rule"));
          }
      }
  kotlin:
    flagged: |
      fun run(call: ApplicationCall) {
          SpelExpressionParser().parseExpression(call.parameters["rule"])
      }
    fixed: |
      fun run(call: ApplicationCall) {
          rules[call.parameters["rule"]]
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              CSharpScript.EvaluateAsync(Request.Query["sum"]);
          }
      }
    fixed: |
      class App {
          void Run() {
              int.Parse(Request.Query["sum"]);
          }
      }
  php:
    flagged: |
      <?php
      include $_GET["page"] . ".php";
    fixed: |
      <?php
      include PAGES[$_GET["page"]];
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          eval(params[:sum])
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          JSON.parse(params[:sum])
        end
      end

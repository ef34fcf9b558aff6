id: cross-site-scripting
title: Input that is written into a page as HTML
severity: high
cwe: 79
reason: >-
  Input that reaches a page unescaped can hold a script, which runs as whoever views the page.
fix: >-
  Render it through a template that escapes, or escape it where it is written.
code:
  python:
    - call: 'django.utils.safestring.mark_safe {markupsafe,flask}.Markup'
      when: {input: high}
      sanitisers: 'html.escape markupsafe.escape flask.escape django.utils.html.{escape,conditional_escape} .urlencode'
    - call: 'django.http.*HttpResponse flask.{make_response,Response} *.HTMLResponse'
      value: '<\w.*\{\}|\{\}.*</'
      when: {input: high}
  javascript:
    - call: '{res,reply}.{send,write,end} c.html express.*.{send,write,end}'
      value: '<\w.*\{\}|\{\}.*</'
      when: {input: high}
      sanitisers: 'escape-html escapeHtml .{escape,escapeHtml}'
    - set: innerHTML outerHTML __html
      when: {input: high}
  go:
    - call: html/template.HTML
      when: {input: high}
  java kotlin:
    - call: '.getWriter.{print,println,write}'
      when: {input: high}
      sanitisers: '.{escapeHtml,escapeHtml4,htmlEscape}'
  csharp:
    - call: Html.Raw HtmlString Response.Write
      when: {input: high}
      sanitisers: '.HtmlEncode'
  php:
    - call: echo
      argument: all
      when: {input: high}
      sanitisers: htmlspecialchars htmlentities
  ruby:
    - call: '.html_safe'
      argument: receiver
      when: {input: high}
      sanitisers: CGI.escapeHTML .escape
    - call: raw
      when: {input: high}
examples:
  python:
    flagged: |
      from markupsafe import Markup
      from flask import request

      def view():
          return Markup("<p>" + request.args["name"] + "</p>")
    fixed: |
      from markupsafe import Markup, escape
      from flask import request

      def view():
          return Markup("<p>" + escape(request.args["name"]) + "</p>")
  javascript:
    flagged: |
      app.get("/", (req, res) => {
        res.send(`<p>${req.query.name}</p>`);
      });
    fixed: |
      app.get("/", (req, res) => {
        res.render("hello", { name: req.query.name });
      });
  go:
    flagged: |
      package app

      import "html/template"
      import "net/http"

      func handle(w http.ResponseWriter, r *http.Request) {
          page.Execute(w, template.HTML(r.FormValue("name")))
      }
    fixed: |
      package app

      import "net/http"

      func handle(w http.ResponseWriter, r *http.Request) {
          page.Execute(w, r.FormValue("name"))
      }
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              response.getWriter().print("<p>" + request.getParameter("name"));
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              response.getWriter().print("<p>" + HtmlUtils.htmlEscape(request.getParameter("name")));
          }
      }
  kotlin:
    flagged: |
      fun run(call: ApplicationCall) {
          response.getWriter().print("<p>" + call.parameters["name"])
      }
    fixed: |
      fun run(call: ApplicationCall) {
          response.getWriter().print("<p>" + HtmlUtils.htmlEscape(call.parameters["name"]))
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              new HtmlString("<p>" + Request.Query["name"]);
          }
      }
    fixed: |
      class App {
          void Run() {
              new HtmlString("<p>" + WebUtility.HtmlEncode(Request.Query["name"]));
          }
      }
  php:
    flagged: |
      <?php
      echo "<p>" . $_GET["name"];
    fixed: |
      <?php
      echo "<p>" . htmlspecialchars($_GET["name"]);
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          render html: "<p>#{params[:name]}</p>".html_safe
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          render html: helpers.tag.p(params[:name])
        end
      end

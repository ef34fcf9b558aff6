id: template-injection
title: A template whose text comes from input
severity: high
cwe: 1336
reason: >-
  A template is a program. Input that is part of its text, and not a value given to it, can read secrets and
  usually run code.
fix: >-
  Keep the template constant, and pass the input as one of its variables.
code:
  python:
    - call: >-
        flask.render_template_string jinja2.Template jinja2.*from_string django.template.Template
        mako.template.Template
      when: {input: high, built: low}
  javascript:
    - call: >-
        {ejs,pug}.{render,compile} handlebars.compile nunjucks.renderString {lodash,underscore}.template
      when: {input: high, built: low}
  go:
    - call: '{text,html}/template.*Parse'
      when: {input: high}
  java kotlin:
    - call: Velocity.evaluate VelocityEngine.evaluate freemarker.template.Template .getLiteralTemplate
      argument: all
      when: {input: high}
  php:
    - call: '.createTemplate Blade.render'
      when: {input: high, built: low}
  ruby:
    - call: ERB.new
      when: {input: high}
    - call: render
      argument: inline
      when: {input: high, built: low}
  rust:
    - call: 'tera.Tera.{one_off,render_str}'
      when: {input: high}
  csharp:
    - call: 'Razor.Parse .{RunCompile,CompileRenderStringAsync}'
      argument: all
      value: '^\[[^ ]*\{\}'
      when: {input: high}
examples:
  python:
    flagged: |
      from flask import render_template_string
      from flask import request

      def view():
          return render_template_string("Hello " + request.args["name"])
    fixed: |
      from flask import render_template_string
      from flask import request

      def view():
          return render_template_string("Hello {{ name }}", name=request.args["name"])
  javascript:
    flagged: |
      import ejs from "ejs";

      app.get("/", (req, res) => {
        res.end(ejs.render("Hello " + req.query.name));
      });
    fixed: |
      import ejs from "ejs";

      app.get("/", (req, res) => {
        res.end(ejs.render("Hello <%= name %>", { name: req.query.name }));
      });
  go:
    flagged: |
      package app

      import "html/template"
      import "net/http"

      func handle(w http.ResponseWriter, r *http.Request) {
          template.New("page").Parse("Hello " + r.FormValue("name"))
      }
    fixed: |
      package app

      import "html/template"
      import "net/http"

      func handle(w http.ResponseWriter, r *http.Request) {
          page, _ := template.New("page").Parse("Hello {{.}}")
          page.Execute(w, r.FormValue("name"))
      }
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              Velocity.evaluate(context, out, "page", "Hello " + request.getParameter("name"));
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              context.put("name", request.getParameter("name"));
              Velocity.evaluate(context, out, "page", "Hello $name");
          }
      }
  kotlin:
    flagged: |
      fun run(call: ApplicationCall) {
          engine.getLiteralTemplate("Hello " + call.parameters["name"])
      }
    fixed: |
      fun run(call: ApplicationCall) {
          engine.getTemplate("hello").evaluate(writer, mapOf("name" to call.parameters["name"]))
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              Razor.Parse(Request.Form["page"]);
          }
      }
    fixed: |
      class App {
          void Run() {
              Razor.Parse("<p>@Model</p>", Request.Form["name"]);
          }
      }
  php:
    flagged: |
      <?php
      $twig->createTemplate("Hello " . $_GET["name"]);
    fixed: |
      <?php
      $twig->createTemplate("Hello {{ name }}")->render(["name" => $_GET["name"]]);
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          render inline: "Hello #{params[:name]}"
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          render inline: "Hello <%= name %>", locals: { name: params[:name] }
        end
      end
  rust:
    flagged: |
      use axum::{Router, extract::Query, routing::get};

      async fn handle(Query(query): Query<Search>) {
          tera::Tera::one_off(&query.name, &context, true);
      }

      fn main() {
          Router::new().route("/", get(handle));
      }
    fixed: |
      use axum::{Router, extract::Query, routing::get};

      async fn handle(Query(query): Query<Search>) {
          context.insert("name", &query.name);
          tera::Tera::one_off("Hello {{ name }}", &context, true);
      }

      fn main() {
          Router::new().route("/", get(handle));
      }
    beside:
      Cargo.toml: |
        [package]
        name = "app"
        edition = "2024"
        [dependencies]
        axum = "*"
        tera = "*"

id: open-redirect
title: A redirect to an address from input
severity: medium
cwe: 601
reason: >-
  A link to a trusted site that ends on another lends that site's name to phishing, and can hand a sign-in's
  tokens to a stranger.
fix: >-
  Redirect only to a path of this site, or to an address in a fixed list.
code:
  python:
    - call: >-
        flask.redirect django.shortcuts.redirect django.http.*HttpResponse{,Permanent}Redirect
        *.RedirectResponse
      argument: '0 url'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\[|^\{\}#'
      when: {input: medium}
  javascript:
    - call: '{res,reply,ctx,c,response}.redirect express.*.redirect NextResponse.redirect'
      argument: '1 0'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\[|^\{\}#'
      when: {input: medium}
  go:
    - call: net/http.Redirect
      argument: '2'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\[|^\{\}#'
      when: {input: medium}
    - call: 'github.com/*.Context.Redirect'
      argument: '1'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\[|^\{\}#'
      when: {input: medium}
  java kotlin:
    - call: '.{sendRedirect,respondRedirect} RedirectView'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\[|^\{\}#'
      when: {input: medium}
  csharp:
    - call: Redirect RedirectPermanent
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\[|^\{\}#'
      when: {input: medium}
  php:
    - call: header
      value: '(?i)^location:\s*\{\}$'
      when: {input: medium}
    - call: redirect wp_redirect RedirectResponse
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\[|^\{\}#'
      when: {input: medium}
  ruby:
    - call: redirect_to
      with: {allow_other_host: '^true$'}
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\[|^\{\}#'
      when: {input: medium}
    - call: redirect
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\[|^\{\}#'
      when: {input: medium}
  rust:
    - call: 'axum.*Redirect.{to,temporary,permanent}'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\[|^\{\}#'
      when: {input: medium}
examples:
  python:
    flagged: |
      from flask import redirect
      from flask import request

      def view():
          return redirect(request.args["next"])
    fixed: |
      from flask import redirect
      from flask import request

      def view():
          return redirect("/orders/" + request.args["id"])
  javascript:
    flagged: |
      app.get("/", (req, res) => {
        res.redirect(req.query.next);
      });
    fixed: |
      app.get("/", (req, res) => {
        res.redirect("/orders/" + req.query.id);
      });
  go:
    flagged: |
      package app

      import "net/http"

      func handle(w http.ResponseWriter, r *http.Request) {
          http.Redirect(w, r, r.FormValue("next"), 302)
      }
    fixed: |
      package app


      func run() {
          http.Redirect(w, r, "/orders/"+r.FormValue("id"), 302)
      }
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              response.sendRedirect(request.getParameter("next"));
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              response.sendRedirect("/orders/" + request.getParameter("id"));
          }
      }
  kotlin:
    flagged: |
      fun run(call: ApplicationCall) {
          call.respondRedirect(call.parameters["next"])
      }
    fixed: |
      fun run(call: ApplicationCall) {
          call.respondRedirect("/orders/" + call.parameters["id"])
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              Redirect(Request.Query["next"]);
          }
      }
    fixed: |
      class App {
          void Run() {
              LocalRedirect(Request.Query["next"]);
          }
      }
  php:
    flagged: |
      <?php
      header("Location: " . $_GET["next"]);
    fixed: |
      <?php
      header("Location: /orders/" . $_GET["id"]);
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          redirect_to params[:next], allow_other_host: true
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          redirect_to params[:next], allow_other_host: false
        end
      end
  rust:
    flagged: |
      use axum::{Router, extract::Query, routing::get};

      async fn handle(Query(query): Query<Search>) {
          axum::response::Redirect::to(&query.next);
      }

      fn main() {
          Router::new().route("/", get(handle));
      }
    fixed: |
      use axum::{Router, extract::Query, routing::get};

      async fn handle(Query(query): Query<Search>) {
          axum::response::Redirect::to(&format!("/orders/{}", query.order));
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

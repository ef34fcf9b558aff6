id: request-forgery
title: A request to a host that input chooses
severity: high
cwe: 918
reason: >-
  The server can reach what its users cannot: internal services, and the cloud's metadata address. If input
  chooses the host, it chooses those too.
fix: >-
  Keep the scheme and the host constant, or check the host against a fixed list, and do not follow redirects.
code:
  python:
    - call: >-
        {requests,httpx,aiohttp}.{,Session.,Client.,AsyncClient.,ClientSession.}{get,post,put,patch,delete,head}
        urllib.request.{urlopen,Request,urlretrieve}
      argument: '0 url'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
    - call: '{requests,httpx}.request'
      argument: '1 url'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
  javascript:
    - call: >-
        fetch node-fetch undici.{fetch,request}
        {axios,got,superagent,request,needle}{,.get,.post,.put,.delete,.head} {http,https}.{get,request}
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
  go:
    - call: 'net/http.{,Client.,DefaultClient.}{Get,Post,Head,PostForm}'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
    - call: net/http.NewRequest
      argument: '1'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
    - call: net/http.NewRequestWithContext
      argument: '2'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
  java kotlin:
    - call: 'URL.{openConnection,openStream,readText} URI.toURL.{openConnection,openStream}'
      argument: receiver
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
    - call: >-
        .{getForObject,getForEntity,postForObject,postForEntity} Http{Get,Post} HttpRequest.newBuilder{,.uri}
        Jsoup.connect
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
  csharp:
    - call: >-
        .{GetStringAsync,GetStreamAsync,GetByteArrayAsync,DownloadString,DownloadData}
        HttpClient.{GetAsync,PostAsync} WebRequest.Create
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
  php:
    - call: 'curl_init Http.{get,post} GuzzleHttp*.{get,post} wp_remote_{get,post}'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
    - call: curl_setopt
      argument: '2'
      with: {'1': CURLOPT_URL}
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
  ruby:
    - call: 'Net.HTTP.{get,get_response,post} URI.open {HTTParty,Faraday,RestClient}.{get,post}'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
  rust:
    - call: 'reqwest.{,blocking.}get reqwest.*Client.*{get,post} ureq.{get,post}'
      unless: '^(\w+://[^/{]+|\{\})[/?]|^/[^/{]|^\['
      when: {input: high}
examples:
  python:
    flagged: |
      import requests
      from flask import request

      def view():
          return requests.get(request.args["url"]).text
    fixed: |
      import requests
      from flask import request

      def view():
          return requests.get("https://example.com/search", params={"q": request.args["q"]}).text
  javascript:
    flagged: |
      app.get("/", (req, res) => {
        fetch(req.query.url);
      });
    fixed: |
      app.get("/", (req, res) => {
        fetch("https://example.com/search?q=" + req.query.q);
      });
  go:
    flagged: |
      package app

      import "net/http"

      func handle(w http.ResponseWriter, r *http.Request) {
          http.Get(r.FormValue("url"))
      }
    fixed: |
      package app

      import "net/http"

      func handle(w http.ResponseWriter, r *http.Request) {
          http.Get("https://example.com/search?q=" + r.FormValue("q"))
      }
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              new URL(request.getParameter("url")).openStream();
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              new URL("https://example.com/search?q=" + request.getParameter("q")).openStream();
          }
      }
  kotlin:
    flagged: |
      import java.net.URL

      fun run(call: ApplicationCall) {
          URL(call.parameters["url"]).readText()
      }
    fixed: |
      import java.net.URL

      fun run(call: ApplicationCall) {
          URL("https://example.com/search?q=" + call.parameters["q"]).readText()
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              client.GetStringAsync(Request.Query["url"]);
          }
      }
    fixed: |
      class App {
          void Run() {
              client.GetStringAsync("https://example.com/search?q=" + Request.Query["q"]);
          }
      }
  php:
    flagged: |
      <?php
      curl_init($_GET["url"]);
    fixed: |
      <?php
      curl_init("https://example.com/search?q=" . urlencode($_GET["q"]));
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          Net::HTTP.get(URI(params[:url]))
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          Net::HTTP.get(URI("https://example.com/search?q=#{params[:q]}"))
        end
      end
  rust:
    flagged: |
      use axum::{Router, extract::Query, routing::get};

      async fn handle(Query(query): Query<Search>) {
          reqwest::get(query.url);
      }

      fn main() {
          Router::new().route("/", get(handle));
      }
    fixed: |
      use axum::{Router, extract::Query, routing::get};

      async fn handle(Query(query): Query<Search>) {
          reqwest::get(format!("https://example.com/search?q={}", query.words));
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
        reqwest = "*"

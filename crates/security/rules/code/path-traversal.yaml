id: path-traversal
title: A file whose path comes from input
severity: high
cwe: 22
reason: >-
  A path with `..` in it, or an absolute one, leaves the folder that was meant. Whoever gives it can read or
  overwrite other files.
fix: >-
  Keep only the last part of the name, or resolve the path and check that it still lies within the folder.
code:
  python:
    - call: >-
        open io.open codecs.open os.{remove,unlink,rmdir,listdir,rename} shutil.{rmtree,copy,copyfile,move}
        flask.send_file *.FileResponse
      when: {input: high}
      value: '\{\}'
      unless: '^\['
    - call: 'pathlib.*{read_text,read_bytes,write_text,write_bytes,unlink,open}'
      argument: receiver
      when: {input: high}
  javascript:
    - call: 'fs*.{readFile,writeFile,appendFile,unlink,rm,readdir}{,Sync} fs*.create{Read,Write}Stream'
      when: {input: high}
    - call: 'res.{sendFile,download} express.*.{sendFile,download}'
      without: {root: '.'}
      when: {input: high}
  go:
    - call: >-
        os.{Open,OpenFile,ReadFile,WriteFile,Create,Remove,RemoveAll,ReadDir} io/ioutil.{ReadFile,WriteFile}
        github.com/*.Context.{File,FileAttachment}
      when: {input: high}
    - call: net/http.ServeFile
      argument: '2'
      when: {input: high}
  java kotlin:
    - call: >-
        File{InputStream,OutputStream,Reader,Writer,SystemResource} RandomAccessFile
        Files.{readAllBytes,readString,readAllLines,write,writeString,delete,newInputStream,newOutputStream}
      when: {input: high}
    - call: 'File.{readText,readBytes,writeText,writeBytes,delete}'
      argument: receiver
      when: {input: high}
  csharp:
    - call: >-
        File.{ReadAllText,ReadAllBytes,ReadAllLines,WriteAllText,WriteAllBytes}{,Async}
        File.{Open,OpenRead,OpenWrite,Create,Delete} FileStream PhysicalFile
      when: {input: high}
  php:
    - call: file_get_contents file_put_contents fopen readfile file unlink
      when: {input: high}
  ruby:
    - call: >-
        File.{read,binread,open,new,write,delete,readlines} IO.{read,readlines} FileUtils.{rm,rm_rf,cp}
        send_file
      when: {input: high}
  rust:
    - call: >-
        {std,tokio}.fs.{read,read_to_string,write,remove_file,remove_dir_all,File.open,File.create}
        *.NamedFile.open
      when: {input: high}
examples:
  python:
    flagged: |
      import os
      from flask import request

      def view():
          return open(os.path.join("reports", request.args["name"])).read()
    fixed: |
      import os
      from flask import request

      def view():
          return open(os.path.join("reports", os.path.basename(request.args["name"]))).read()
  javascript:
    flagged: |
      import fs from "node:fs";
      import path from "node:path";

      app.get("/", (req, res) => {
        res.send(fs.readFileSync(path.join("reports", req.query.name)));
      });
    fixed: |
      app.get("/", (req, res) => {
        res.sendFile(req.query.name, { root: "reports" });
      });
  go:
    flagged: |
      package app

      import "net/http"
      import "os"
      import "path/filepath"

      func handle(w http.ResponseWriter, r *http.Request) {
          os.ReadFile(filepath.Join("reports", r.URL.Query().Get("name")))
      }
    fixed: |
      package app

      import "net/http"
      import "os"
      import "path/filepath"

      func handle(w http.ResponseWriter, r *http.Request) {
          os.ReadFile(filepath.Join("reports", filepath.Base(r.URL.Query().Get("name"))))
      }
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              new FileInputStream(new File("reports", request.getParameter("name")));
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              new FileInputStream(new File("reports", new File(request.getParameter("name")).getName()));
          }
      }
  kotlin:
    flagged: |
      import java.io.File

      fun run(call: ApplicationCall) {
          File("reports/" + call.parameters["name"]).readText()
      }
    fixed: |
      import java.io.File

      fun run(call: ApplicationCall) {
          File("reports/" + call.parameters["id"].toInt()).readText()
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              File.ReadAllText(Path.Combine("reports", Request.Query["name"]));
          }
      }
    fixed: |
      class App {
          void Run() {
              File.ReadAllText(Path.Combine("reports", Path.GetFileName(Request.Query["name"])));
          }
      }
  php:
    flagged: |
      <?php
      readfile("reports/" . $_GET["name"]);
    fixed: |
      <?php
      readfile("reports/" . basename($_GET["name"]));
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          send_file "reports/#{params[:name]}"
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          send_file "reports/#{File.basename(params[:name])}"
        end
      end
  rust:
    flagged: |
      use axum::{Router, extract::Query, routing::get};

      async fn handle(Query(query): Query<Search>) {
          std::fs::read(format!("reports/{}", query.name));
      }

      fn main() {
          Router::new().route("/", get(handle));
      }
    fixed: |
      use axum::{Router, extract::Query, routing::get};

      async fn handle(Query(query): Query<Search>) {
          std::fs::read(format!("reports/{}", query.name.parse::<u32>().unwrap()));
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

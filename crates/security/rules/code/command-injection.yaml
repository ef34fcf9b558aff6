id: command-injection
title: A shell command that is built from input
severity: high
cwe: 78
reason: >-
  A shell gives meaning to characters such as `;`, `|` and `$(`. Text that is joined into a command line can run
  any program with the rights of this one.
fix: >-
  Run the program directly, with each argument apart and no shell. If a shell is needed, quote each value with the
  language's own function for that.
code:
  python:
    - call: 'os.{system,popen} subprocess.{getoutput,getstatusoutput} asyncio.create_subprocess_shell'
      when: {input: high, built: medium}
      sanitisers: 'shlex.{quote,join} pipes.quote'
    - call: 'subprocess.{run,call,check_call,check_output,Popen}'
      argument: '0 args'
      with: {shell: '^true$'}
      unless: '^\['
      when: {input: high, built: medium, variable: low}
    - call: 'subprocess.{run,call,check_call,check_output,Popen}'
      argument: '0 args'
      value: '^\[(\S*/)?((ba|z|da)?sh -l?c|cmd(\.exe)? /[cC]|powershell(\.exe)?) .*\{\}'
      when: {input: high, built: low}
  javascript:
    - call: 'child_process.{exec,execSync} shelljs.exec execa.{command,commandSync}'
      when: {input: high, built: low}
      sanitisers: 'shell-quote.quote shell-escape'
    - call: 'child_process.{spawn,spawnSync,execFile,execFileSync}'
      argument: all
      with: {shell: '^true$'}
      when: {input: high, built: low}
    - call: 'child_process.{spawn,spawnSync,execFile,execFileSync}'
      argument: all
      value: '^\[(\{\}|(\S*/)?(ba|z)?sh \[-c)'
      when: {input: high}
  go:
    - call: 'os/exec.{Command,CommandContext}'
      argument: all
      value: '^\[(\{\} )?(\S*/)?((ba|z|da)?sh -l?c|cmd(\.exe)? /[cC]|powershell(\.exe)?) .*\{\}'
      when: {input: high, built: low}
    - call: os/exec.Command
      when: {input: high}
  java kotlin:
    - call: Runtime.getRuntime.exec Runtime.exec
      unless: '^\['
      when: {input: high, built: low}
    - call: Runtime.getRuntime.exec Runtime.exec ProcessBuilder ProcessBuilder.command
      argument: all
      value: '^\[+(\S*/)?((ba|z|da)?sh -l?c|cmd(\.exe)? /[cC]|powershell(\.exe)?) .*\{\}'
      when: {input: high, built: low}
  csharp:
    - call: Process.Start ProcessStartInfo
      argument: all
      when: {input: high}
    - set: Arguments
      when: {input: high}
  php:
    - call: system exec shell_exec passthru popen proc_open Process.fromShellCommandline
      unless: '^\['
      when: {input: high, built: low}
      sanitisers: escapeshellarg
  ruby:
    - call: >-
        system exec spawn backticks Kernel.{system,exec,spawn} IO.popen
        Open3.{capture2,capture2e,capture3,popen3}
      unless: '^\['
      when: {input: high, built: low}
      sanitisers: 'Shellwords.{escape,shellescape,join} .shellescape'
  rust:
    - call: '{std,tokio}.process.Command.new'
      when: {input: high}
    - call: '{std,tokio}.process.Command.*arg{,s}'
      near: '"-c"|"/C"'
      when: {input: high}
examples:
  python:
    flagged: |
      import subprocess
      from flask import request

      def view():
          subprocess.run("ping -c 1 " + request.args["host"], shell=True)
    fixed: |
      import subprocess
      from flask import request

      def view():
          subprocess.run(["ping", "-c", "1", "--", request.args["host"]])
  javascript:
    flagged: |
      import { exec } from "node:child_process";

      app.get("/", (req, res) => {
        exec(`ping -c 1 ${req.query.host}`);
      });
    fixed: |
      import { execFile } from "node:child_process";

      app.get("/", (req, res) => {
        execFile("ping", ["-c", "1", "--", req.query.host]);
      });
  go:
    flagged: |
      package app

      import "os/exec"

      func run() {
          exec.Command("sh", "-c", "ping -c 1 "+r.FormValue("host"))
      }
    fixed: |
      package app

      import "net/http"
      import "os/exec"

      func handle(w http.ResponseWriter, r *http.Request) {
          exec.Command("ping", "-c", "1", "--", r.FormValue("host"))
      }
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              Runtime.getRuntime().exec("ping -c 1 " + request.getParameter("host"));
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              new ProcessBuilder("ping", "-c", "1", "--", request.getParameter("host"));
          }
      }
  kotlin:
    flagged: |
      fun run(call: ApplicationCall) {
          ProcessBuilder("sh", "-c", "ping -c 1 " + call.parameters["host"])
      }
    fixed: |
      fun run(call: ApplicationCall) {
          ProcessBuilder("ping", "-c", "1", "--", call.parameters["host"])
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              Process.Start("cmd.exe", "/c ping " + Request.Query["host"]);
          }
      }
    fixed: |
      class App {
          void Run() {
              var start = new ProcessStartInfo("ping");
              start.ArgumentList.Add(Request.Query["host"]);
          }
      }
  php:
    flagged: |
      <?php
      system("ping -c 1 " . $_GET["host"]);
    fixed: |
      <?php
      system("ping -c 1 -- " . escapeshellarg($_GET["host"]));
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          `ping -c 1 #{params[:host]}`
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          system("ping", "-c", "1", "--", params[:host])
        end
      end
  rust:
    flagged: |
      use axum::{Router, extract::Query, routing::get};

      async fn handle(Query(query): Query<Search>) {
          std::process::Command::new("sh").arg("-c").arg(format!("ping {}", query.host));
      }

      fn main() {
          Router::new().route("/", get(handle));
      }
    fixed: |
      use axum::{Router, extract::Query, routing::get};

      async fn handle(Query(query): Query<Search>) {
          std::process::Command::new("ping").arg("--").arg(query.host);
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

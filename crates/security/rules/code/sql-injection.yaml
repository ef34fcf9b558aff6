id: sql-injection
title: SQL that is built from input
severity: high
cwe: 89
reason: >-
  Text that is joined into a query becomes part of the query. Whoever controls it can read or change any data that
  the connection may.
fix: >-
  Pass values as bound parameters. For a table or a column, which cannot be bound, choose from a fixed list of
  names.
code:
  python:
    - call: >-
        .{execute,executemany,executescript,raw,exec_driver_sql,fetchrow,fetchval} sqlalchemy.*text
        pandas.read_sql{,_query} django.*.RawSQL
      argument: '0 sql query'
      value: '(?i)^\{\}$|^[^\[].*\b(select|insert|update|delete|where|order by|from)\b|^(select|insert|update|delete|drop|create|alter)\b'
      when: {input: high, built: low}
  javascript:
    - call: '.{query,execute,raw,prepare,exec,all,run,unsafe}'
      value: '(?i)\b(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b'
      when: {input: high, built: low}
      sanitisers: '.{escape,escapeId,escapeLiteral,escapeIdentifier}'
    - call: '.{whereRaw,orderByRaw,havingRaw,joinRaw,$queryRawUnsafe,$executeRawUnsafe}'
      when: {input: high, built: low}
  go:
    - call: >-
        database/sql.*.{Query,QueryRow,Exec,Prepare} gorm.io/*.{Raw,Exec,Where,Order}
        *sqlx.*.{Queryx,QueryRowx,MustExec,Query,Exec}
      unless: '^\['
      when: {input: high, built: low}
    - call: '.{Query,QueryRow,Exec,Prepare,Raw}'
      value: '(?i)^[^\[].*\b(select|insert|update|delete|where|order by|from)\b|^(select|insert|update|delete|drop|create|alter)\b'
      when: {input: high, built: low}
    - call: >-
        .{QueryContext,QueryRowContext,ExecContext,PrepareContext} *pgx*.{Query,QueryRow,Exec}
        *sqlx.*.{Get,Select}
      argument: '1'
      value: '(?i)^\{\}$|^[^\[].*\b(select|insert|update|delete|where|order by|from)\b|^(select|insert|update|delete|drop|create|alter)\b'
      when: {input: high, built: low}
  java kotlin:
    - call: >-
        .{executeQuery,executeUpdate,prepareStatement,prepareCall,addBatch,createQuery,createNativeQuery,createSQLQuery,queryForList,queryForObject,queryForMap,rawQuery,execSQL}
      when: {input: high, built: low}
    - call: '.{execute,query,update,exec}'
      value: '(?i)^[^\[].*\b(select|insert|update|delete|where|order by|from)\b|^(select|insert|update|delete|drop|create|alter)\b'
      when: {input: high, built: low}
  csharp:
    - call: >-
        {Sql,Npgsql,MySql,Sqlite,SQLite,Oracle,OleDb,Odbc}{Command,DataAdapter}
        .{FromSqlRaw,ExecuteSqlRaw,ExecuteSqlRawAsync,SqlQueryRaw}
      when: {input: high, built: low}
    - call: '.{Query,QueryAsync,Execute,ExecuteAsync}'
      value: '(?i)^[^\[].*\b(select|insert|update|delete|where|order by|from)\b|^(select|insert|update|delete|drop|create|alter)\b'
      when: {input: high, built: low}
    - set: CommandText
      when: {input: high, built: low}
  php:
    - call: >-
        .{query,exec,prepare,executeQuery,get_results,get_row,get_var} mysql_query
        DB.{select,statement,unprepared}
      value: '(?i)^\{\}$|^[^\[].*\b(select|insert|update|delete|where|order by|from)\b|^(select|insert|update|delete|drop|create|alter)\b'
      when: {input: high, built: low}
      sanitisers: >-
        mysqli_real_escape_string mysql_real_escape_string pg_escape_string esc_sql .{quote,real_escape_string}
    - call: mysqli_query pg_query
      argument: '1 0'
      value: '(?i)^\{\}$|^[^\[].*\b(select|insert|update|delete|where|order by|from)\b|^(select|insert|update|delete|drop|create|alter)\b'
      when: {input: high, built: low}
    - call: '.{whereRaw,orderByRaw,havingRaw,selectRaw} DB.raw'
      when: {input: high, built: low}
  ruby:
    - call: '.{where,having,joins,not}'
      value: '^[^\[].*\{\}|^\{\}.'
      when: {input: high, built: low}
      sanitisers: '.{quote,sanitize_sql,sanitize_sql_array}'
    - call: '.{find_by_sql,count_by_sql,execute,exec_query,select_all} Arel.sql'
      unless: '^\['
      when: {input: high, built: low}
  rust:
    - call: 'sqlx.{query,query_as,query_scalar,raw_sql} diesel.sql_query'
      when: {input: high, built: low}
    - call: '.{execute,execute_batch,query,query_one,query_row,prepare}'
      value: '(?i)^[^\[].*\b(select|insert|update|delete|where|order by|from)\b|^(select|insert|update|delete|drop|create|alter)\b'
      when: {input: high, built: low}
examples:
  python:
    flagged: |
      from flask import request

      def view():
          cursor.execute(f"SELECT * FROM users WHERE name = '{request.args['name']}'")
    fixed: |
      from flask import request

      def view():
          cursor.execute("SELECT * FROM users WHERE name = ?", [request.args["name"]])
  javascript:
    flagged: |
      app.get("/", (req, res) => {
        db.query(`SELECT * FROM users WHERE name = '${req.query.name}'`);
      });
    fixed: |
      app.get("/", (req, res) => {
        db.query("SELECT * FROM users WHERE name = $1", [req.query.name]);
      });
  go:
    flagged: |
      package app

      import "fmt"
      import "net/http"

      func handle(w http.ResponseWriter, r *http.Request) {
          db.Query(fmt.Sprintf("SELECT * FROM users WHERE name = '%s'", r.FormValue("name")))
      }
    fixed: |
      package app

      import "net/http"

      func handle(w http.ResponseWriter, r *http.Request) {
          db.Query("SELECT * FROM users WHERE name = ?", r.FormValue("name"))
      }
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              statement.executeQuery("SELECT * FROM users WHERE name = '" + request.getParameter("name") + "'");
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              connection.prepareStatement("SELECT * FROM users WHERE name = ?").setString(1, request.getParameter("name"));
          }
      }
  kotlin:
    flagged: |
      fun run(call: ApplicationCall) {
          val name = call.parameters["name"]
          statement.executeQuery("SELECT * FROM users WHERE name = '$name'")
      }
    fixed: |
      fun run(call: ApplicationCall) {
          connection.prepareStatement("SELECT * FROM users WHERE name = ?").setString(1, call.parameters["name"])
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              new SqlCommand("SELECT * FROM users WHERE name = '" + Request.Query["name"] + "'");
          }
      }
    fixed: |
      class App {
          void Run() {
              var command = new SqlCommand("SELECT * FROM users WHERE name = @name");
              command.Parameters.AddWithValue("@name", Request.Query["name"]);
          }
      }
  php:
    flagged: |
      <?php
      $db->query("SELECT * FROM users WHERE name = '" . $_GET["name"] . "'");
    fixed: |
      <?php
      $db->prepare("SELECT * FROM users WHERE name = ?")->execute([$_GET["name"]]);
  ruby:
    flagged: |
      class PagesController < ApplicationController
        def show
          User.where("name = '#{params[:name]}'")
        end
      end
    fixed: |
      class PagesController < ApplicationController
        def show
          User.where("name = ?", params[:name])
        end
      end
  rust:
    flagged: |
      use axum::{Router, extract::Query, routing::get};

      async fn handle(Query(query): Query<Search>) {
          sqlx::query(&format!("SELECT * FROM users WHERE name = '{}'", query.name));
      }

      fn main() {
          Router::new().route("/", get(handle));
      }
    fixed: |
      use axum::{Router, extract::Query, routing::get};

      async fn handle(Query(query): Query<Search>) {
          sqlx::query("SELECT * FROM users WHERE name = $1").bind(query.name);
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
        sqlx = "*"

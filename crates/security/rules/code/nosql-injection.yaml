id: nosql-injection
title: Input in a query that the database runs as JavaScript
severity: high
cwe: 943
reason: >-
  `$where` is code. Input that is joined into it can read any document, or stall the server.
fix: >-
  Use the query operators, with the input as a value.
code:
  python javascript php:
    - set: '$where'
      when: {input: high, built: low}
examples:
  python:
    flagged: |
      from flask import request

      def view():
          users.find({"$where": "this.name == '" + request.args["name"] + "'"})
    fixed: |
      from flask import request

      def view():
          users.find({"name": request.args["name"]})
  javascript:
    flagged: |
      app.get("/", (req, res) => {
        users.find({ $where: `this.name == '${req.query.name}'` });
      });
    fixed: |
      app.get("/", (req, res) => {
        users.find({ name: String(req.query.name) });
      });
  php:
    flagged: |
      <?php
      $users->find(['$where' => "this.name == " . $_GET["name"]]);
    fixed: |
      <?php
      $users->find(["name" => (string) $_GET["name"]]);

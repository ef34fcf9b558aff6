id: ldap-injection
title: An LDAP filter that is built from input
severity: high
cwe: 90
reason: >-
  `*` and brackets in a value change the filter, and can match any entry or get past a sign-in.
fix: >-
  Escape the value with the library's function for filters.
code:
  python:
    - call: '.{search,search_s}'
      argument: all
      value: '\(\w+=[^)]*\{\}'
      when: {input: high}
  java kotlin:
    - call: '.search'
      argument: '1'
      value: '\(\w+=[^)]*\{\}'
      when: {input: high}
  csharp:
    - set: Filter
      value: '\(\w+=[^)]*\{\}'
      when: {input: high}
    - call: DirectorySearcher
      argument: all
      value: '\(\w+=[^)]*\{\}'
      when: {input: high}
  php:
    - call: ldap_search
      argument: '2'
      value: '\(\w+=[^)]*\{\}'
      when: {input: high}
examples:
  python:
    flagged: |
      from flask import request

      def view():
          connection.search(BASE, f"(uid={request.args['name']})")
    fixed: |
      from flask import request

      def view():
          connection.search(BASE, f"(uid={escape_filter_chars(request.args['name'])})")
  java:
    flagged: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              context.search(BASE, "(uid=" + request.getParameter("name") + ")", controls);
          }
      }
    fixed: |
      class App {
          void run(HttpServletRequest request) throws Exception {
              context.search(BASE, "(uid={0})", new Object[] {request.getParameter("name")}, controls);
          }
      }
  kotlin:
    flagged: |
      fun run(call: ApplicationCall) {
          context.search(BASE, "(uid=" + call.parameters["name"] + ")", controls)
      }
    fixed: |
      fun run(call: ApplicationCall) {
          context.search(BASE, "(uid={0})", arrayOf(call.parameters["name"]), controls)
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              searcher.Filter = "(uid=" + Request.Query["name"] + ")";
          }
      }
    fixed: |
      class App {
          void Run() {
              searcher.Filter = "(uid=" + Encoder.LdapFilterEncode(Request.Query["name"]) + ")";
          }
      }
  php:
    flagged: |
      <?php
      ldap_search($link, BASE, "(uid=" . $_GET["name"] . ")");
    fixed: |
      <?php
      ldap_search($link, BASE, "(uid=" . ldap_escape($_GET["name"], "", LDAP_ESCAPE_FILTER) . ")");

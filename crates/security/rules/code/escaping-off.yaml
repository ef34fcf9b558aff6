id: escaping-off
title: Templates that do not escape by default
severity: low
cwe: 116
reason: >-
  One forgotten filter then writes input into a page as HTML. It does not matter for templates of other text.
fix: >-
  Switch escaping on, and mark the few values that are HTML.
code:
  python:
    - call: jinja2.Environment
      with: {autoescape: '^false$'}
  javascript:
    - call: 'nunjucks.{configure,Environment}'
      with: {autoescape: '^false$'}
examples:
  python:
    flagged: |
      import jinja2

      jinja2.Environment(autoescape=False)
    fixed: |
      import jinja2

      jinja2.Environment(autoescape=jinja2.select_autoescape())
  javascript:
    flagged: |
      import nunjucks from "nunjucks";

      nunjucks.configure("views", { autoescape: false });
    fixed: |
      import nunjucks from "nunjucks";

      nunjucks.configure("views", { autoescape: true });

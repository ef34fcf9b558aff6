id: debugger-on
title: A web application that runs with its debugger
severity: medium
cwe: 489
reason: >-
  The debugger shows source and variables, and runs code for whoever reaches it.
fix: >-
  Switch it on from the environment, on a developer's machine only.
code:
  python:
    - call: 'flask.Flask.run werkzeug.*run_simple'
      with: {debug use_debugger: '^true$'}
examples:
  python:
    flagged: |
      from flask import Flask

      Flask(__name__).run(debug=True)
    fixed: |
      from flask import Flask

      Flask(__name__).run()

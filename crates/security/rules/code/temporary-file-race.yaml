id: temporary-file-race
title: A temporary file that is named before it is made
severity: medium
cwe: 377
reason: >-
  Between the choice of the name and its use, another user can put a link there.
fix: >-
  Use `tempfile.mkstemp` or `NamedTemporaryFile`, which make the file at once.
code:
  python:
    - call: tempfile.mktemp
examples:
  python:
    flagged: |
      import tempfile

      path = tempfile.mktemp()
    fixed: |
      import tempfile

      file = tempfile.NamedTemporaryFile()

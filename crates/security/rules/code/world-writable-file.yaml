id: world-writable-file
title: A file that every user may write
severity: low
cwe: 732
reason: >-
  Any account on the machine can then change it, and so whatever reads or runs it.
fix: >-
  Let only its owner write.
code:
  python:
    - call: os.chmod
      argument: '1'
      value: '^0o?[0-7]?[67][67][67]$'
  javascript:
    - call: 'fs*.chmod{,Sync}'
      argument: '1'
      value: '^0o?[0-7]?[67][67][67]$'
  go:
    - call: os.Chmod
      argument: '1'
      value: '^0o?[0-7]?[67][67][67]$'
  php:
    - call: chmod
      argument: '1'
      value: '^0o?[0-7]?[67][67][67]$'
examples:
  python:
    flagged: |
      import os

      os.chmod(path, 0o777)
    fixed: |
      import os

      os.chmod(path, 0o755)
  javascript:
    flagged: |
      import fs from "node:fs";

      fs.chmodSync(path, 0o777);
    fixed: |
      import fs from "node:fs";

      fs.chmodSync(path, 0o755);
  go:
    flagged: |
      package app

      import "os"

      func run() {
          os.Chmod(path, 0o777)
      }
    fixed: |
      package app

      import "os"

      func run() {
          os.Chmod(path, 0o755)
      }
  php:
    flagged: |
      <?php
      chmod($path, 0777);
    fixed: |
      <?php
      chmod($path, 0755);

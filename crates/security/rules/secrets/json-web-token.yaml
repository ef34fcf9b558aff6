id: json-web-token
title: Signed JSON Web Token
severity: medium
cwe: 798
reason: >-
  A signed token acts as its subject until it expires, and some never do.
fix: >-
  Revoke the token, or rotate the key that signed it. Deleting the line is not enough, since git keeps it. Read the
  new one from the environment or a secret store.
secret:
  - keywords: [.eyJ]
    pattern: 'eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}'
    entropy: 4
    # The subject of the example that tutorials copy.
    except: ['\.eyJzdWIiOiIxMjM0NTY3ODkw']
examples:
  python:
    file: settings.py
    flagged: |
      SESSION = "eyJ{{base64url:33}}.eyJ{{base64url:60}}.{{base64url:43}}"
    fixed: |
      import os
      SESSION = os.environ["SESSION"]

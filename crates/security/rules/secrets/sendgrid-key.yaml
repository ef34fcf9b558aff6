id: sendgrid-key
title: SendGrid key
severity: high
cwe: 798
reason: >-
  The key sends mail from your domain.
fix: >-
  Delete it in SendGrid's settings. Deleting the line is not enough, since git keeps it. Read the new one from the
  environment or a secret store.
secret:
  - keywords: [SG.]
    pattern: '\bSG\.[\w-]{22}\.[\w-]{43}'
    entropy: 4.2
examples:
  python:
    file: settings.py
    flagged: |
      SENDGRID_KEY = "SG.{{base64url:22}}.{{base64url:43}}"
    fixed: |
      import os
      SENDGRID_KEY = os.environ["SENDGRID_KEY"]

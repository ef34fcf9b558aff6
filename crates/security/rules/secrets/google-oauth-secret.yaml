id: google-oauth-secret
title: Google OAuth secret or token
severity: high
cwe: 798
reason: >-
  A client's secret lets another program pass for yours, and a token acts as its user.
fix: >-
  Reset the secret, or revoke the token, in the Google Cloud console. Deleting the line is not enough, since git
  keeps it. Read the new one from the environment or a secret store.
secret:
  - keywords: [GOCSPX-, ya29.]
    pattern: 'GOCSPX-[\w-]{28,}|ya29\.(?:[a-z]\.)?[\w-]{50,}'
    entropy: 3
examples:
  python:
    file: settings.py
    flagged: |
      CLIENT_SECRET = "GOCSPX-{{base64url:28}}"
    fixed: |
      import os
      CLIENT_SECRET = os.environ["CLIENT_SECRET"]

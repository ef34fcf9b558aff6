id: aws-access-key
title: AWS access key
severity: high
cwe: 798
reason: >-
  An access key acts as its IAM user from anywhere, and public repositories are searched for them constantly.
fix: >-
  Deactivate the key in IAM, and look in CloudTrail for its use. Deleting the line is not enough, since git keeps
  it. Read the new one from the environment or a secret store.
secret:
  - keywords: [AKIA, ASIA]
    pattern: '(?:\b|\\[nt]|_)((?:AKIA|ASIA)[A-Z0-9]{16})\b'
    entropy: 2.8
    except: ['^ASIA[A-Z]*$']
  - keywords: [secret]
    pattern: '(?i)(?<name>aws\w*secret(?:[_.-]?key)?|secret[_.-]?access[_.-]?key)["''\]]*[ \t]*(?::=|=>|[:=])[ \t]*["'']?([a-z0-9+/]{40})(?:["''\s,;]|$)'
    entropy: 4.2
examples:
  python:
    file: settings.py
    flagged: |
      AWS_ACCESS_KEY_ID = "AKIA{{base32:16}}"
    fixed: |
      import os
      AWS_ACCESS_KEY_ID = os.environ["AWS_ACCESS_KEY_ID"]
  credentials:
    file: .aws/credentials
    flagged: |
      [default]
      aws_secret_access_key = {{base64:40}}
    fixed: |
      [default]
      credential_process = fetch-credentials

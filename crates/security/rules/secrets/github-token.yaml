id: github-token
title: GitHub token
severity: high
cwe: 798
reason: >-
  A token reads, and often writes, every repository that it was granted.
fix: >-
  Revoke it in GitHub's developer settings. Deleting the line is not enough, since git keeps it. Read the new one
  from the environment or a secret store.
secret:
  - keywords: [ghp_, gho_, ghu_, ghs_, ghr_, github_pat_]
    pattern: 'gh[pousr]_[A-Za-z0-9]{36,}|github_pat_[A-Za-z0-9]{22}_[A-Za-z0-9]{59,}'
    entropy: 3
examples:
  python:
    file: settings.py
    flagged: |
      GITHUB_TOKEN = "ghp_{{base62:36}}"
    fixed: |
      import os
      GITHUB_TOKEN = os.environ["GITHUB_TOKEN"]
  dotenv:
    file: .env
    flagged: |
      GITHUB_TOKEN=github_pat_{{base62:22}}_{{base62:59}}
    fixed: |
      GITHUB_TOKEN=

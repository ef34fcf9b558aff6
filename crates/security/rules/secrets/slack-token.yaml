id: slack-token
title: Slack token or webhook
severity: high
cwe: 798
reason: >-
  A token reads a workspace's messages, and a token or a webhook's address posts to it.
fix: >-
  Revoke the token, or remove the webhook, in the Slack app's settings. Deleting the line is not enough, since git
  keeps it. Read the new one from the environment or a secret store.
secret:
  - keywords: [xox, xapp-]
    pattern: '(?:xox[abeprs]|xapp)-[0-9]+-[A-Za-z0-9-]{20,}'
    entropy: 3
  - keywords: [hooks.slack.com]
    pattern: 'hooks\.slack\.com/services/T[A-Z0-9]+/B[A-Z0-9]+/([A-Za-z0-9]{20,})'
    entropy: 3
examples:
  python:
    file: settings.py
    flagged: |
      SLACK_TOKEN = "xoxb-{{digits:12}}-{{digits:13}}-{{base62:24}}"
    fixed: |
      import os
      SLACK_TOKEN = os.environ["SLACK_TOKEN"]
  dotenv:
    file: .env
    flagged: |
      WEBHOOK=https://hooks.slack.com/services/T{{base32:8}}/B{{base32:8}}/{{base62:24}}
    fixed: |
      WEBHOOK=

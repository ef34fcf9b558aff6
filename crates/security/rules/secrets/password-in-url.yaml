id: password-in-url
title: Password in a URL or connection string
severity: high
cwe: 798
reason: >-
  The address of a service and its password stand together, and addresses end up in logs and error messages too.
fix: >-
  Change the password. Deleting the line is not enough, since git keeps it. Read the new one from the environment or
  a secret store.
secret:
  - keywords: ['://']
    pattern: '\w://[\w.%+~-]*:([\w.%+~!$&*=^-]{4,})@[\w\[$\{]'
    production_only: true
    except: &usual
      - '(?i)^(?:my|db|the|some|user|test|auth|api|access)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|key)[0-9]{0,3}$'
      - '(?i)^(?:postgres|mysql|mongo|redis|rabbitmq|root|admin|guest|user(?:name)?|test|demo|dev|x-oauth-basic)$'
      - '^(?:\$[A-Za-z_]\w*|\$[0-9]+|%[a-z]|[A-Z_]+|[a-z]+(?:[_-][a-z]+)*[_-](?:password|token|pass))$'
  - keywords: ['://']
    pattern: '\w://[\w.%+~-]*:([\w.%+~!$&*=^-]{12,})@[\w\[$\{]'
    entropy: 3.2
    except: *usual
  - keywords: [password=, pwd=]
    pattern: '(?i)\b(?:server|host|data source|user id|uid)=[^"''\n]*; ?(?:password|pwd)=([\w.%+~!$&*=^@#-]{6,})[;"'']'
    production_only: true
    except: *usual
examples:
  python:
    file: settings.py
    flagged: |
      DATABASE_URL = "postgres://shop:{{base62:16}}@db.internal/shop"
    fixed: |
      import os
      DATABASE_URL = os.environ["DATABASE_URL"]
  compose:
    file: compose.yaml
    flagged: |
      services:
        web:
          environment:
            BROKER: amqp://shop:{{base62:10}}@queue
    fixed: |
      services:
        web:
          environment:
            BROKER: amqp://shop:${BROKER_PASSWORD}@queue

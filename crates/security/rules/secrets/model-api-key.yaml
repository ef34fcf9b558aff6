id: model-api-key
title: Key to a model's API
severity: high
cwe: 798
reason: >-
  A key for OpenAI, Anthropic or Hugging Face spends its owner's credit, and reads the account's files and models.
fix: >-
  Revoke it in the provider's console. Deleting the line is not enough, since git keeps it. Read the new one from
  the environment or a secret store.
secret:
  - keywords: [sk-]
    pattern: 'sk-(?:ant-[a-z]+[0-9]{2}|proj|svcacct|admin)-[\w-]{32,}|\bsk-[A-Za-z0-9]{32,}'
    entropy: 3.2
    except: ['^[a-z_-]+$']
  - keywords: [hf_]
    pattern: '\bhf_[A-Za-z0-9]{34}\b'
    entropy: 4.2
examples:
  python:
    file: settings.py
    flagged: |
      ANTHROPIC_API_KEY = "sk-ant-api03-{{base64url:95}}"
    fixed: |
      import os
      ANTHROPIC_API_KEY = os.environ["ANTHROPIC_API_KEY"]
  dotenv:
    file: .env
    flagged: |
      OPENAI_API_KEY=sk-proj-{{base64url:120}}
    fixed: |
      OPENAI_API_KEY=
  shell:
    file: train.sh
    flagged: |
      hf auth login --token hf_{{base62:34}}
    fixed: |
      hf auth login --token "$HF_TOKEN"

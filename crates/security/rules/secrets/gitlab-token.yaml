id: gitlab-token
title: GitLab token
severity: high
cwe: 798
reason: >-
  A personal, deploy, runner or trigger token reaches the code and the pipelines of its projects.
fix: >-
  Revoke it in the GitLab settings of its user, group or project. Deleting the line is not enough, since git keeps
  it. Read the new one from the environment or a secret store.
secret:
  - keywords: [glpat-, gldt-, glrt-, glptt-, gloas-]
    # A routable token ends in a version, a length and a checksum.
    pattern: 'gl(?:pat|dt|rt|ptt|oas)-[\w-]{20,}(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9})?'
    entropy: 3
    except: ['^[a-z_-]+$']
examples:
  python:
    file: settings.py
    flagged: |
      GITLAB_TOKEN = "glpat-{{base64url:20}}"
    fixed: |
      import os
      GITLAB_TOKEN = os.environ["GITLAB_TOKEN"]

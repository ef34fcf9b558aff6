id: google-api-key
title: Google API key
severity: medium
cwe: 798
reason: >-
  Calls with the key are billed to its project. One for a browser or an app is public by design, and is safe only if
  it is restricted.
fix: >-
  Restrict the key to its APIs and callers in the Google Cloud console, or rotate it and read the new one from the
  environment.
secret:
  - keywords: [AIza]
    pattern: '(?:\b|\\[nt])(AIza[\w-]{35})(?:[^\w+/-]|$)'
    entropy: 3
examples:
  python:
    file: settings.py
    flagged: |
      MAPS_KEY = "AIza{{base64url:35}}"
    fixed: |
      import os
      MAPS_KEY = os.environ["MAPS_KEY"]

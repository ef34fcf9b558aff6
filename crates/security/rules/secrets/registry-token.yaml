id: registry-token
title: Package registry's token
severity: high
cwe: 798
reason: >-
  A token for npm, PyPI, RubyGems or Docker Hub publishes releases under your name, to all who install them.
fix: >-
  Revoke it in the registry's account settings, and check the releases made since it was committed. Deleting the
  line is not enough, since git keeps it. Read the new one from the environment or a secret store.
secret:
  - keywords: [npm_, pypi-, rubygems_, dckr_pat_]
    pattern: 'npm_[A-Za-z0-9]{36}\b|pypi-AgE[\w-]{50,}|rubygems_[0-9a-f]{48}|dckr_pat_[\w-]{27,}'
    entropy: 3
examples:
  npmrc:
    file: .npmrc
    flagged: |
      //registry.example/:_authToken=npm_{{base62:36}}
    fixed: |
      //registry.example/:_authToken=${NPM_TOKEN}
  pypirc:
    file: .pypirc
    flagged: |
      [pypi]
      password = pypi-AgE{{base64url:150}}
    fixed: |
      [pypi]
      username = __token__

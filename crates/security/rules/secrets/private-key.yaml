id: private-key
title: Private key
severity: high
cwe: 321
reason: >-
  Whoever can read the repository can sign, decrypt or log in as the key's owner.
fix: >-
  Make a new key, and withdraw the old one from all that trusts it. Deleting the file is not enough, since git keeps
  it. Load the new one from outside the repository.
secret:
  - keywords: [private key]
    pattern: '-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?s:\\.|[^\\]){0,300}?([A-Za-z0-9+/][A-Za-z0-9+/\\]{39}(?s:.*?))-----END'
    lines: 250
    encoded: true
    entropy: 4
  # One that was cut short.
  - keywords: [private key]
    pattern: '-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\\[rn]|\W)+((?:[A-Za-z0-9+/]{40,}(?:\\[rn]|[\s"''+,#])*)+)'
    lines: 250
    encoded: true
    entropy: 4
  # The whole file in base64, as Kubernetes holds it.
  - keywords: [LS0tLS1CRUdJTiB]
    pattern: 'LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)[A-Za-z0-9+/]{100,}'
  - keywords: ['Private-Lines:']
    pattern: 'Private-Lines: [0-9]+\s+((?:[A-Za-z0-9+/=]+\s+)+)Private-MAC'
    lines: 100
    encoded: true
    entropy: 4
examples:
  pem:
    file: deploy/server.key
    flagged: |
      -----BEGIN PRIVATE KEY-----
      {{base64:64}}
      {{base64:64}}
      -----END PRIVATE KEY-----
    fixed: |
      -----BEGIN PUBLIC KEY-----
      {{base64:64}}
      -----END PUBLIC KEY-----
  json:
    file: account.json
    flagged: |
      {"private_key": "-----BEGIN PRIVATE KEY-----\n{{base64:64}}\n-----END PRIVATE KEY-----\n"}
    fixed: |
      {"private_key": "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----\n"}
  kubernetes:
    file: tls.yaml
    flagged: |
      data:
        tls.key: LS0tLS1CRUdJTiBQUklWQVRF{{base64:200}}
    fixed: |
      data:
        tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJ{{base64:200}}
  putty:
    file: deploy.ppk
    flagged: |
      Private-Lines: 1
      {{base64:48}}
      Private-MAC: {{hex:64}}
    fixed: |
      Public-Lines: 1
      {{base64:48}}

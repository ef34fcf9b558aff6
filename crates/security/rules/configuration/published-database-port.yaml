id: published-database-port
title: Database port is published on every address
severity: low
cwe: 1327
reason: >-
  A published port with no address listens on all of the host's, and Docker's own rules bypass firewalls such as ufw.
fix: >-
  Publish it on `127.0.0.1`, or not at all: the other services reach it by name.
configuration:
  - format: compose
    at: services.*.ports
    when: { matches: '^(0\.0\.0\.0:)?([0-9]+:)?(?<match>1433|2375|2379|3306|5432|6379|9200|11211|27017)(/tcp)?$' }
    detail: port {match} is published on every address
examples:
  compose:
    file: compose.yaml
    flagged: |
      services:
        db:
          image: postgres:17.2
          ports:
            - "5432:5432"
    fixed: |
      services:
        db:
          image: postgres:17.2
          ports:
            - "127.0.0.1:5432:5432"

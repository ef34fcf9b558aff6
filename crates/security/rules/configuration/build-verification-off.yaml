id: build-verification-off
title: Build does not verify what it downloads
severity: medium
cwe: 295
reason: >-
  With certificate or signature checks off, anyone on the network path can replace what the build installs.
fix: >-
  Remove the option. For a private authority, add its certificate to the trust store.
configuration:
  - format: dockerfile
    at: stages.run|env
    when:
      matches: &off |-
        (?x) curl \x20 (?: [^|;&\n]* \x20 )? (?: -[fsSLOv]*k[fsSLOvo]* | --insecure ) (?: \x20 | $ )
        | --no-check-certificate | --trusted-host | --allow-unauthenticated | --nogpgcheck
        | strict-ssl [\x20=] false | http\.ssl[vV]erify [\x20=] false | GIT_SSL_NO_VERIFY [\x20=] (?: 1 | true )
        | NODE_TLS_REJECT_UNAUTHORIZED [\x20=] 0 | PYTHONHTTPSVERIFY [\x20=] 0
      not: &local { matches: 'https://(localhost|127\.0\.0\.1)' }
    detail: a command or a variable switches verification off
  - format: actions
    at: '**.steps.run'
    when: { matches: *off, not: *local }
    detail: a command switches verification off
examples:
  dockerfile:
    file: Dockerfile
    flagged: |
      FROM debian:12.8
      RUN curl -kLO https://example.com/tool
    fixed: |
      FROM debian:12.8
      RUN curl -LO https://example.com/tool
  actions:
    file: .github/workflows/ci.yml
    flagged: |
      on: push
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - run: wget --no-check-certificate https://example.com/tool
    fixed: |
      on: push
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - run: wget https://example.com/tool

id: download-piped-to-shell
title: Download is run unchecked
severity: medium
cwe: 494
reason: >-
  A script that is piped from the network to a shell runs whatever the server sends that day, and half of it if the
  connection drops.
fix: >-
  Download a fixed version to a file, check it against a known checksum, and then run it.
configuration:
  - format: dockerfile
    at: stages.run
    when:
      matches: &piped '(curl|wget) ([^|;&\n\\]|\\\n?|&[a-z])*\| *(\\\n *)?(sudo +(-[A-Za-z]+ +)*)?([A-Z_]+=[^ ]* +)*(/usr)?(/bin/)?((ba|z|da|a)?sh( |\n|;|$)|python3?( -)? *(\n|;|&|$))|sh( -c)? "?[$<]\((curl|wget) '
    detail: a download is run by a shell
  - format: actions
    at: '**.steps.run'
    when: { matches: *piped }
    detail: a download is run by a shell
examples:
  dockerfile:
    file: Dockerfile
    flagged: |
      FROM debian:12.8
      RUN curl -fsSL https://example.com/install.sh | sh
    fixed: |
      FROM debian:12.8
      COPY install.sha256 .
      RUN curl -fsSLO https://example.com/1.2/install.sh \
       && sha256sum -c install.sha256 \
       && sh install.sh
  actions:
    file: .github/workflows/ci.yml
    flagged: |
      on: push
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - run: curl -fsSL https://example.com/install.sh | sudo bash
    fixed: |
      on: push
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - run: curl -fsSL https://example.com/install.sh | sha256sum

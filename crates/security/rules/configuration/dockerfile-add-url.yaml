id: dockerfile-add-url
title: File is added from a URL unchecked
severity: medium
cwe: 494
reason: >-
  `ADD` takes whatever the server sends. Over plain HTTP, so can anyone on the way.
fix: >-
  Use HTTPS, and give `ADD` a `--checksum`.
configuration:
  - format: dockerfile
    at: stages.add
    when:
      matches: '(^| )http://'
      not: &checked { contains: --checksum= }
    detail: a file is added over plain HTTP, with no checksum
  - format: dockerfile
    at: stages.add
    when:
      matches: '(^| )https://'
      not:
        any: [*checked, { matches: '\.git[# ]' }]
    severity: low
    detail: a file is added from a URL, with no checksum
examples:
  dockerfile:
    file: Dockerfile
    flagged: |
      FROM debian:12.8
      ADD http://example.com/tool.tar.gz /opt/
    fixed: |
      FROM debian:12.8
      ADD --checksum=sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef https://example.com/tool.tar.gz /opt/

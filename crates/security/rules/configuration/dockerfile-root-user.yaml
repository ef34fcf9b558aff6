id: dockerfile-root-user
title: Image runs as root
severity: medium
cwe: 250
reason: >-
  Root in a container is root to the host's kernel, so a flaw in the program or in the runtime does the most harm.
fix: >-
  End the final stage with `USER` and an account that has no privileges.
configuration:
  - format: dockerfile
    at: stages.user
    when:
      matches: '^(root|0)(:|$)'
      all: [{ path: ^.final, equals: true }]
    detail: the final stage ends as root
  # Only for base images that are known to run as root, and for an image that runs something.
  - format: dockerfile
    at: stages.cmd|entrypoint
    when:
      all:
        - { path: ^.final, equals: true }
        - { path: ^.user, missing: true }
        - path: ^.from
          matches: '^(docker\.io/)?(library/)?(scratch|alpine|busybox|debian|ubuntu|fedora|python|node|golang|ruby|rust|openjdk|eclipse-temurin|amazoncorretto)([:@]|$)'
        - any: [{ key: entrypoint }, { path: ^.entrypoint, missing: true }]
      not: { path: ^.run, matches: 'gosu|su-exec|setpriv' }
    severity: low
    detail: the final stage names no user
examples:
  dockerfile:
    file: Dockerfile
    flagged: |
      FROM debian:12.8
      USER root
      CMD ["web"]
    fixed: |
      FROM debian:12.8
      USER root
      RUN useradd web
      USER web
      CMD ["web"]

id: dockerfile-unpinned-base
title: Base image has no fixed version
severity: low
cwe: 1357
reason: >-
  `latest`, or no tag, is whatever was pushed last, so two builds of one commit can differ by a whole release.
fix: >-
  Name a version, and better still its digest: `debian:12.8@sha256:…`.
configuration:
  - format: dockerfile
    at: stages.from
    when:
      matches: ':latest$|^([a-z0-9._:/-]+/)?[a-z0-9._-]+$'
      not: { equals: scratch }
    detail: it starts from {.}
examples:
  dockerfile:
    file: Dockerfile
    flagged: |
      FROM debian AS base
      FROM base
      COPY web /web
    fixed: |
      FROM debian:12.8 AS base
      FROM base
      COPY web /web

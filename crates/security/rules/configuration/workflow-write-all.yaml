id: workflow-write-all
title: Workflow's token may write everything
severity: medium
cwe: 250
reason: >-
  With `write-all`, any step or action that is subverted can push code, publish packages and change releases.
fix: >-
  Give the workflow `contents: read`, and each job only the scopes that it writes.
configuration:
  - format: actions
    at: [permissions, jobs.*.permissions]
    when: { equals: write-all }
    detail: the token has write-all
examples:
  actions:
    file: .github/workflows/ci.yml
    flagged: |
      on: push
      jobs:
        build:
          permissions: write-all
          runs-on: ubuntu-latest
          steps:
            - run: make
    fixed: |
      on: push
      jobs:
        build:
          permissions:
            contents: read
          runs-on: ubuntu-latest
          steps:
            - run: make

id: workflow-insecure-commands
title: Workflow obeys commands in its steps' output
severity: medium
cwe: 77
reason: >-
  `ACTIONS_ALLOW_UNSECURE_COMMANDS` lets any line that a step prints set variables and the path, so logging an
  outsider's text can run code.
fix: >-
  Remove the variable, and write to `$GITHUB_ENV` and `$GITHUB_PATH`.
configuration:
  - format: actions
    at: '**.env.ACTIONS_ALLOW_UNSECURE_COMMANDS'
    when: { equals: true }
    detail: set-env and add-path are switched on
examples:
  actions:
    file: .github/workflows/ci.yml
    flagged: |
      on: push
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - run: echo "::set-env name=MODE::fast"
              env:
                ACTIONS_ALLOW_UNSECURE_COMMANDS: true
    fixed: |
      on: push
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - run: echo "MODE=fast" >> "$GITHUB_ENV"

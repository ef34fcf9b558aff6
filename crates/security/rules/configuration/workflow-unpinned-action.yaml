id: workflow-unpinned-action
title: Third-party action is not pinned to a commit
severity: medium
cwe: 829
reason: >-
  Whoever controls an action's repository can move its tags and branches, and the new code then runs with your job's
  secrets.
fix: >-
  Name the full commit, with the version in a comment. Dependabot and Renovate keep both up to date.
configuration:
  - format: actions
    at: &uses ['**.steps.uses', jobs.*.uses]
    when:
      matches: '^(?<match>[A-Za-z0-9][^@:]*)@(main|master|develop|dev|latest|HEAD)$'
      # What lies in a `.github` folder is nearly always the organisation's own.
      not:
        any: [&official { matches: '^(actions|github)/' }, { contains: /.github/ }]
    detail: '{match} follows a branch'
  - format: actions
    at: *uses
    when:
      matches: '^(?<match>[A-Za-z0-9][^@:]*)@'
      not:
        any: [*official, { matches: '@[0-9a-f]{40}$' }]
    severity: low
    detail: '{match} is not pinned'
examples:
  actions:
    file: .github/workflows/ci.yml
    flagged: |
      on: push
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - uses: acme/deploy@main
    fixed: |
      on: push
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - uses: acme/deploy@0123456789abcdef0123456789abcdef01234567 # v2.1.0

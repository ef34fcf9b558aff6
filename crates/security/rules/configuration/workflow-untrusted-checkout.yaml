id: workflow-untrusted-checkout
title: Privileged workflow checks out a pull request's code
severity: high
cwe: 829
reason: >-
  `pull_request_target`, `workflow_run` and `issue_comment` run with the repository's secrets and token, even for a
  fork. Building or testing the fork's code there hands those to its author.
fix: >-
  Build the code under `pull_request`, and pass the results as an artifact to a privileged workflow that runs none of
  it.
configuration:
  - format: actions
    at: jobs.*.steps.with.ref
    when:
      matches: &head 'pull_request\.(head\.(sha|ref)|merge_commit_sha)|github\.head_ref|refs/pull/|workflow_run\.head_(sha|branch)'
      all:
        - &checkout { path: ^.^.uses, matches: ^actions/checkout@ }
        - { path: $.on.pull_request_target, missing: false }
        - { path: ^.^.^.steps, any: [{ path: run, missing: false }, { path: uses, matches: ^\./ }] }
      not:
        any:
          - { path: ^.^.^.environment, missing: false }
          - { path: ^.^.^.if, matches: 'label|head\.repo\.|author_association|user\.login|actor|merged|needs\.' }
    detail: it checks out the pull request and runs commands, with no guard
  - format: actions
    at: jobs.*.steps.with.ref
    when:
      matches: *head
      all:
        - *checkout
        - &privileged { path: $.on.pull_request_target|workflow_run|issue_comment, missing: false }
      not: { path: ^.^.^.if, matches: 'workflow_run\.event == .(push|release).|merged == true|full_name == github\.repository' }
    severity: medium
    detail: it checks out the pull request
  - format: actions
    at: jobs.*.steps.run
    when:
      matches: 'gh pr checkout|git fetch [^\n]*pull/'
      all: [*privileged]
    severity: medium
    detail: it checks out the pull request
examples:
  actions:
    file: .github/workflows/ci.yml
    flagged: |
      on: pull_request_target
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - uses: actions/checkout@v4
              with:
                ref: ${{ github.event.pull_request.head.sha }}
            - run: npm ci && npm test
    fixed: |
      on: pull_request
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - uses: actions/checkout@v4
              with:
                ref: ${{ github.event.pull_request.head.sha }}
            - run: npm ci && npm test

id: workflow-script-injection
title: Outsider's text is pasted into a workflow's script
severity: high
cwe: 94
reason: >-
  An expression is replaced by its value before the script runs. A title, a comment or a branch's name can therefore
  hold commands, which run with the job's token and secrets.
fix: >-
  Put the value in `env`, and use the variable: `"$TITLE"` in a shell, `process.env.TITLE` in github-script.
configuration:
  - format: actions
    at: &scripts ['**.steps.run', '**.steps.with.script|inlineScript']
    when:
      # Only where the text itself is the result: a comparison or `contains(…)` gives a boolean.
      matches: &untrusted |-
        (?x) \$\{\{ \s* (?: [^}]* (?:\|\||&&) \s* )? (?: (?i:tojson) \( \s* | format\( '[^']*' , [^)]*? )?
        (?<match> github\.head_ref | github\.event\. (?:
            (?: issue | pull_request | discussion ) \. (?: title | body )
          | (?: comment | review | review_comment ) \.body
          | pull_request\.head\. (?: ref | label | repo\. (?: default_branch | description | homepage ) )
          | (?: (?: workflow_run\. )? head_commit | commits (?: \[[0-9]+\] | \.\* ) )
            \. (?: message | (?: author | committer ) \. (?: name | email ) )
          | workflow_run\. (?: head_branch | display_title | pull_requests\[[0-9]+\]\.head\.ref )
          | pages\[[0-9]+\]\.page_name
        ) ) \s* (?: \) \s* )? (?: \|\| | \}\} )
      any:
        - { path: $.on.issues|issue_comment|pull_request_target|workflow_run|discussion|discussion_comment, missing: false }
        - { path: $.runs, missing: false }
    detail: '{match} is pasted into a script'
  # A fork's `pull_request` has no secrets, and only those with write access cause a `push`.
  - format: actions
    at: *scripts
    when: { matches: *untrusted }
    severity: medium
    detail: '{match} is pasted into a script'
examples:
  actions:
    file: .github/workflows/ci.yml
    flagged: |
      on: issues
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - run: echo "${{ github.event.issue.title }}"
    fixed: |
      on: issues
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - run: echo "$TITLE"
              env:
                TITLE: ${{ github.event.issue.title }}
  github-script:
    file: .github/workflows/ci.yml
    flagged: |
      on: [issue_comment]
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - uses: actions/github-script@v7
              with:
                script: console.log(`${{ github.event.comment.body }}`)
    fixed: |
      on: [issue_comment]
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - uses: actions/github-script@v7
              with:
                script: console.log(context.payload.comment.body)

id: workflow-all-secrets
title: Workflow hands out every secret
severity: medium
cwe: 668
reason: >-
  `toJSON(secrets)` and `secrets: inherit` give a step or another repository's workflow all secrets, including those
  that are added later.
fix: >-
  Pass each secret that is needed by its name.
configuration:
  - format: actions
    at: ['**.env|with.*', '**.steps.run']
    when: { matches: '(?i)tojson\(\s*secrets\s*\)' }
    detail: all secrets are written out as JSON
  - format: actions
    at: jobs.*.secrets
    when:
      equals: inherit
      not: { path: ^.uses, matches: '^[.$]/' }
    detail: another repository's workflow inherits all secrets
examples:
  actions:
    file: .github/workflows/ci.yml
    flagged: |
      on: push
      jobs:
        build:
          uses: acme/workflows/.github/workflows/deploy.yml@v2
          secrets: inherit
    fixed: |
      on: push
      jobs:
        build:
          uses: acme/workflows/.github/workflows/deploy.yml@v2
          secrets:
            token: ${{ secrets.DEPLOY_TOKEN }}

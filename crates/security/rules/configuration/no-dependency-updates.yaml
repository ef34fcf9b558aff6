id: no-dependency-updates
title: Nothing keeps the dependencies up to date
severity: low
cwe: 1104
reason: >-
  Without Dependabot or Renovate, a dependency's security fix arrives only when someone thinks to look. An updater
  that is set up outside the repository cannot be seen from here.
fix: >-
  Add `.github/dependabot.yml` or `renovate.json`.
configuration:
  - format: project
    at: .
    when: { path: updater, missing: true }
    detail: there are no settings for Dependabot or Renovate
examples:
  project:
    file: package.json
    flagged: |
      {
        "dependencies": { "express": "^5.1.0" }
      }
    fixed: |
      {
        "renovate": { "extends": ["config:best-practices"] },
        "dependencies": { "express": "^5.1.0" }
      }

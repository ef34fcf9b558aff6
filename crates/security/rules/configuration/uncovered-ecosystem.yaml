id: uncovered-ecosystem
title: Updates leave an ecosystem out
severity: low
cwe: 1104
reason: >-
  The project has manifests of an ecosystem that its updater is not told about, so those dependencies age unnoticed.
fix: >-
  Add an entry to Dependabot's `updates`, or the manager to Renovate's `enabledManagers`.
configuration:
  - format: dependabot
    at: uncovered
    detail: there is no entry for {.}
  - format: renovate
    at: uncovered
    detail: the enabled managers lack {.}
examples:
  dependabot:
    file: .github/dependabot.yml
    flagged: |
      version: 2
      updates:
        - package-ecosystem: github-actions
          directory: /
          schedule:
            interval: weekly
    fixed: |
      version: 2
      updates:
        - package-ecosystem: github-actions
          directory: /
          schedule:
            interval: weekly
        - package-ecosystem: gomod
          directory: /
          schedule:
            interval: weekly
    beside:
      go.mod: |
        module example.com/shop
  renovate:
    file: renovate.json
    flagged: |
      { "enabledManagers": ["npm"] }
    fixed: |
      { "enabledManagers": ["npm", "gomod"] }
    beside:
      go.mod: |
        module example.com/shop

id: updater-runs-package-code
title: Updater runs dependencies' code
severity: medium
cwe: 829
reason: >-
  An updater that runs packages' install scripts or manifests runs a hijacked release before anyone has seen it, next
  to the credentials for your registries.
fix: >-
  Remove the setting. Both tools refuse by default.
configuration:
  - format: dependabot
    at: updates.insecure-external-code-execution
    when: { equals: allow }
    detail: '{^.package-ecosystem} may run external code'
  - format: renovate
    at: '**.ignoreScripts'
    when: { equals: false }
    detail: install scripts run, where the bot allows them
examples:
  dependabot:
    file: .github/dependabot.yml
    flagged: |
      version: 2
      updates:
        - package-ecosystem: pip
          directory: /
          schedule:
            interval: weekly
          insecure-external-code-execution: allow
    fixed: |
      version: 2
      updates:
        - package-ecosystem: pip
          directory: /
          schedule:
            interval: weekly
          insecure-external-code-execution: deny
  renovate:
    file: .github/renovate.json
    flagged: |
      { "ignoreScripts": false }
    fixed: |
      { "ignoreScripts": true }

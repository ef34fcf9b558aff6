id: automerge-without-delay
title: Updates are merged as soon as they are released
severity: medium
cwe: 1357
reason: >-
  A hijacked release is most often found and withdrawn within days. Merging at once, with no review, installs it
  first.
fix: >-
  Set `minimumReleaseAge` to some days, for all updates or beside `automerge`.
configuration:
  - format: renovate
    at: '**.automerge'
    when:
      equals: true
      not:
        any:
          - { path: ^.minimumReleaseAge|stabilityDays, matches: '^[1-9]' }
          - &delayed
            any:
              - { path: $.minimumReleaseAge|stabilityDays, matches: '^[1-9]' }
              - { path: $.packageRules.minimumReleaseAge|stabilityDays, matches: '^[1-9]' }
              # A preset from elsewhere may set it, and cannot be read from here.
              - { path: $.extends, matches: 'minimumReleaseAge|unpublishSafe|best-practices|>|^@|^http' }
          # These bring no new release, or one that should not wait.
          - { path: ^, key: '^(pin|pinDigest|lockFileMaintenance|vulnerabilityAlerts)$' }
          - all:
              - { path: ^.matchUpdateTypes, missing: false }
              - not: { path: ^.matchUpdateTypes, matches: 'major|minor|patch|^digest' }
    detail: automerge is on, with no minimum release age
  - format: renovate
    at: extends
    when:
      matches: '^(default)?:automerge(All|Major|Minor|Patch|Digest|Linters|Testers|Types|StableNonMajor)$'
      not: *delayed
    detail: '{.} is on, with no minimum release age'
examples:
  renovate:
    file: renovate.json5
    flagged: |
      {
        // Small updates need no review.
        packageRules: [{ matchUpdateTypes: ['patch'], automerge: true }],
      }
    fixed: |
      {
        // Small updates need no review.
        packageRules: [{ matchUpdateTypes: ['patch'], automerge: true }],
        minimumReleaseAge: '7 days',
      }

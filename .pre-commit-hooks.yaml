- id: callweave-review
  name: callweave review
  description: Stop a commit that leaves a call, an import or an override broken. Needs callweave on the PATH.
  entry: callweave review --staged
  args: [--fail-on, any]
  language: system
  pass_filenames: false
  # A commit that only deletes files has none to match, and may break the most.
  always_run: true
  stages: [pre-commit]
- id: callweave-audit
  name: callweave audit
  description: Stop a commit that adds a security finding or a secret. Needs callweave on the PATH.
  entry: callweave audit --staged
  args: [--fail-on, high]
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

id: unsafe-yaml
title: YAML that is read with a loader that makes any object
severity: medium
cwe: 502
reason: >-
  With the full loader, a tag in the document can make any object and so run code.
fix: >-
  Use `yaml.safe_load`, or pass `Loader=yaml.SafeLoader`.
code:
  python:
    - call: 'yaml.{load,load_all}'
      with: {Loader 1: '\b(C?Loader|C?UnsafeLoader)$'}
      when: {input: high, variable: medium}
    - call: 'yaml.{load,load_all}'
      without: {Loader 1: '.'}
      when: {input: high, variable: medium}
    - call: 'yaml.unsafe_load{,_all}'
      when: {input: high, variable: medium}
examples:
  python:
    flagged: |
      import yaml

      yaml.load(text, Loader=yaml.Loader)
    fixed: |
      import yaml

      yaml.load(text, Loader=yaml.SafeLoader)

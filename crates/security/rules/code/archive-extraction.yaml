id: archive-extraction
title: A tar archive that is unpacked with no filter
severity: medium
cwe: 22
reason: >-
  Before Python 3.14, a member whose name has `..` in it, or a link, is written outside the folder.
fix: >-
  Pass `filter="data"`.
code:
  python:
    - call: 'tarfile.*extractall'
      without: {filter members: '.'}
examples:
  python:
    flagged: |
      import tarfile

      tarfile.open(path).extractall("out")
    fixed: |
      import tarfile

      tarfile.open(path).extractall("out", filter="data")

id: azure-storage-key
title: Azure account key
severity: high
cwe: 798
reason: >-
  The key in a connection string gives full use of the storage account, queue or hub.
fix: >-
  Rotate the key in the Azure portal. Deleting the line is not enough, since git keeps it. Read the new one from the
  environment or a secret store.
secret:
  - keywords: [AccountKey=, SharedAccessKey=]
    pattern: '(?:Account|SharedAccess)Key=([A-Za-z0-9+/]{43,86}={1,2})'
    entropy: 4
    # The storage emulator's, which is published.
    except: ['^Eby8vdM02xNO']
examples:
  python:
    file: settings.py
    flagged: |
      STORAGE = "AccountName=shop;AccountKey={{base64:86}}=="
    fixed: |
      import os
      STORAGE = os.environ["STORAGE"]

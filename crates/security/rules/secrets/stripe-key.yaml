id: stripe-key
title: Stripe live key
severity: high
cwe: 798
reason: >-
  A live secret or restricted key moves money and reads customers' data. A webhook's secret forges events.
fix: >-
  Rotate the key in Stripe's dashboard. Deleting the line is not enough, since git keeps it. Read the new one from
  the environment or a secret store.
secret:
  - keywords: [k_live_, whsec_]
    pattern: '(?:[sr]k_live|whsec)_[A-Za-z0-9]{24,}'
    entropy: 3
examples:
  python:
    file: settings.py
    flagged: |
      STRIPE_KEY = "sk_live_{{base62:32}}"
    fixed: |
      import os
      STRIPE_KEY = os.environ["STRIPE_KEY"]
  javascript:
    file: pay.js
    flagged: |
      const stripe = Stripe("sk_live_{{base62:24}}");
    fixed: |
      const stripe = Stripe("pk_live_{{base62:24}}");

id: cors-any-origin
title: Credentials that any site may send
severity: medium
cwe: 942
reason: >-
  If every origin is allowed with credentials, any page that a user visits can act as that user and read the
  answers.
fix: >-
  List the origins that may call.
code:
  python:
    - call: '.add_middleware'
      with: {allow_origins: '^\[\*\]$', allow_credentials: '^true$'}
    - call: flask_cors.CORS
      with: {supports_credentials: '^true$'}
      without: {origins resources: '^[^*]'}
  javascript:
    - call: cors .enableCors
      with: {origin: '^true$', credentials: '^true$'}
examples:
  python:
    flagged: |
      app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_credentials=True)
    fixed: |
      app.add_middleware(CORSMiddleware, allow_origins=["https://example.com"], allow_credentials=True)
  javascript:
    flagged: |
      import cors from "cors";

      app.use(cors({ origin: true, credentials: true }));
    fixed: |
      import cors from "cors";

      app.use(cors({ origin: "https://example.com", credentials: true }));

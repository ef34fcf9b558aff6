id: old-tls-version
title: SSL, or TLS before 1.2
severity: medium
cwe: 326
reason: >-
  These versions have known attacks, and are withdrawn.
fix: >-
  Require TLS 1.2 or later, or leave the choice to the library.
code:
  python:
    - call: ssl.SSLContext
      argument: '0 protocol'
      value: 'PROTOCOL_(SSLv[23]|TLSv1(_1)?)$'
    - set: minimum_version ssl_version
      value: '(SSLv3|TLSv1(_1)?)$'
  javascript:
    - set: minVersion secureProtocol
      value: '^(TLSv1(\.1)?|(SSLv3|TLSv1(_1)?)_method)$'
  go:
    - set: MinVersion
      value: 'Version(SSL30|TLS1[01])$'
  java kotlin:
    - call: SSLContext.getInstance
      value: '^(SSLv[23]|TLSv1(\.1)?)$'
  csharp:
    - set: SecurityProtocol SslProtocols
      value: '\.(Ssl3|Tls|Tls11)$'
examples:
  python:
    flagged: |
      import ssl

      ssl.SSLContext(ssl.PROTOCOL_TLSv1)
    fixed: |
      import ssl

      ssl.create_default_context()
  javascript:
    flagged: |
      tls.connect({ minVersion: "TLSv1" });
    fixed: |
      tls.connect({ minVersion: "TLSv1.2" });
  go:
    flagged: |
      package app

      import "crypto/tls"

      func run() {
          use(&tls.Config{MinVersion: tls.VersionTLS10})
      }
    fixed: |
      package app

      import "crypto/tls"

      func run() {
          use(&tls.Config{MinVersion: tls.VersionTLS12})
      }
  java:
    flagged: |
      class App {
          void run() throws Exception {
              SSLContext.getInstance("TLSv1");
          }
      }
    fixed: |
      class App {
          void run() throws Exception {
              SSLContext.getInstance("TLSv1.3");
          }
      }
  kotlin:
    flagged: |
      fun run() {
          SSLContext.getInstance("SSLv3")
      }
    fixed: |
      fun run() {
          SSLContext.getInstance("TLSv1.3")
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              handler.SslProtocols = SslProtocols.Tls11;
          }
      }
    fixed: |
      class App {
          void Run() {
              handler.SslProtocols = SslProtocols.Tls13;
          }
      }

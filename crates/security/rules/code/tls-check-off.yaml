id: tls-check-off
title: TLS with no check of the certificate
severity: high
cwe: 295
reason: >-
  Without the check, anyone on the path can pose as the server, and read or change all that is sent.
fix: >-
  Leave the check on. For a private authority, give the client that authority's certificate.
code:
  python:
    - call: '{requests,httpx}.*'
      with: {verify: '^false$'}
    - call: 'aiohttp.*'
      with: {ssl verify_ssl: '^false$'}
    - call: ssl._create_unverified_context
    - set: verify_mode cert_reqs
      value: 'CERT_NONE$'
  javascript:
    - set: rejectUnauthorized strictSSL
      value: '^false$'
    - set: NODE_TLS_REJECT_UNAUTHORIZED
      value: '^0$'
  go:
    - set: InsecureSkipVerify
      value: '^true$'
  java kotlin:
    - call: '.{setHostnameVerifier,setDefaultHostnameVerifier,hostnameVerifier,setSSLHostnameVerifier}'
      argument: '0 &'
      value: '^true$|NoopHostnameVerifier|ALLOW_ALL'
    - call: '.trustManager'
      value: InsecureTrustManagerFactory
    - call: TrustAllStrategy
  csharp:
    - set: 'ServerCertificate{,Custom}ValidationCallback'
      value: '^(\{\})?true$|DangerousAcceptAny'
  php:
    - call: curl_setopt
      with: {'1': 'CURLOPT_SSL_VERIFY(PEER|HOST)', '2': '^(false|0)$'}
    - set: verify_peer CURLOPT_SSL_VERIFYPEER
      value: '^(false|0)$'
    - call: '.withoutVerifying'
  ruby:
    - set: verify_mode ssl_verify_mode
      value: 'VERIFY_NONE$'
  rust:
    - call: '.danger_accept_invalid_{certs,hostnames}'
      value: '^true$'
examples:
  python:
    flagged: |
      import requests

      requests.get(url, verify=False)
    fixed: |
      import requests

      requests.get(url, verify="company-ca.pem")
  javascript:
    flagged: |
      new https.Agent({ rejectUnauthorized: false });
    fixed: |
      new https.Agent({ ca: companyCa });
  go:
    flagged: |
      package app

      import "crypto/tls"

      func run() {
          use(&tls.Config{InsecureSkipVerify: true})
      }
    fixed: |
      package app

      import "crypto/tls"

      func run() {
          use(&tls.Config{RootCAs: companyCA})
      }
  java:
    flagged: |
      class App {
          void run() throws Exception {
              connection.setHostnameVerifier((host, session) -> true);
          }
      }
    fixed: |
      class App {
          void run() throws Exception {
              connection.setSSLSocketFactory(companyCa);
          }
      }
  kotlin:
    flagged: |
      fun run() {
          builder.hostnameVerifier { _, _ -> true }
      }
    fixed: |
      fun run() {
          builder.sslSocketFactory(factory, companyCa)
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              handler.ServerCertificateCustomValidationCallback = (a, b, c, d) => true;
          }
      }
    fixed: |
      class App {
          void Run() {
              handler.CheckCertificateRevocationList = true;
          }
      }
  php:
    flagged: |
      <?php
      curl_setopt($curl, CURLOPT_SSL_VERIFYPEER, false);
    fixed: |
      <?php
      curl_setopt($curl, CURLOPT_CAINFO, "company-ca.pem");
  ruby:
    flagged: |
      http.verify_mode = OpenSSL::SSL::VERIFY_NONE
    fixed: |
      http.verify_mode = OpenSSL::SSL::VERIFY_PEER
  rust:
    flagged: |
      fn main() {
          reqwest::Client::builder().danger_accept_invalid_certs(true);
      }
    fixed: |
      fn main() {
          reqwest::Client::builder().add_root_certificate(company_ca);
      }
    beside:
      Cargo.toml: |
        [package]
        name = "app"
        edition = "2024"
        [dependencies]
        reqwest = "*"

id: token-unverified
title: A JSON Web Token that is read with no check of its signature
severity: medium
cwe: 347
reason: >-
  Anyone can write a token. Only its signature shows that its claims are true.
fix: >-
  Verify it with the key and a fixed list of algorithms, before using any claim.
code:
  python:
    - set: verify_signature
      value: '^false$'
  javascript:
    - call: jsonwebtoken.decode
      when: {input: medium}
    - set: algorithms
      value: '\bnone\b'
  go:
    - call: '.ParseUnverified'
  csharp:
    - set: RequireSignedTokens
      value: '^false$'
  ruby:
    - call: JWT.decode
      with: {'2': '^false$'}
  rust:
    - call: '.insecure_disable_signature_validation'
examples:
  python:
    flagged: |
      jwt.decode(token, options={"verify_signature": False})
    fixed: |
      jwt.decode(token, key, algorithms=["HS256"])
  javascript:
    flagged: |
      import jwt from "jsonwebtoken";

      app.get("/", (req, res) => {
        jwt.decode(req.cookies.token);
      });
    fixed: |
      import jwt from "jsonwebtoken";

      app.get("/", (req, res) => {
        jwt.verify(req.cookies.token, key, { algorithms: ["HS256"] });
      });
  go:
    flagged: |
      package app


      func run() {
          parser.ParseUnverified(token, claims)
      }
    fixed: |
      package app


      func run() {
          parser.ParseWithClaims(token, claims, keyOf)
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              new TokenValidationParameters { RequireSignedTokens = false };
          }
      }
    fixed: |
      class App {
          void Run() {
              new TokenValidationParameters { IssuerSigningKey = key };
          }
      }
  ruby:
    flagged: |
      JWT.decode(token, nil, false)
    fixed: |
      JWT.decode(token, key, true, algorithm: "HS256")
  rust:
    flagged: |
      fn main() {
          validation.insecure_disable_signature_validation();
      }
    fixed: |
      fn main() {
          validation.set_issuer(&["shop"]);
      }

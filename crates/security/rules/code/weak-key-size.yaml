id: weak-key-size
title: An RSA or DSA key of under 2,048 bits
severity: medium
cwe: 326
reason: >-
  Keys of 1,024 bits or fewer are within reach of a well-funded attacker.
fix: >-
  Use 3,072 bits, or an elliptic curve such as Ed25519.
code:
  python:
    - call: 'cryptography.*.generate_private_key Crypto*.{RSA,DSA}.generate'
      argument: key_size bits 1 0
      value: '^(512|768|1024)$'
  javascript:
    - set: modulusLength
      value: '^(512|768|1024)$'
  go:
    - call: crypto/rsa.GenerateKey
      argument: '1'
      value: '^(512|768|1024)$'
  java kotlin:
    - call: 'KeyPairGenerator.*initialize'
      value: '^(512|768|1024)$'
  csharp:
    - call: RSA.Create RSACryptoServiceProvider
      value: '^(512|768|1024)$'
  php:
    - set: private_key_bits
      value: '^(512|768|1024)$'
  ruby:
    - call: 'OpenSSL.PKey.{RSA,DSA}.{new,generate}'
      value: '^(512|768|1024)$'
  rust:
    - call: rsa.RsaPrivateKey.new
      argument: '1'
      value: '^(512|768|1024)$'
examples:
  python:
    flagged: |
      from Crypto.PublicKey import RSA

      RSA.generate(1024)
    fixed: |
      from Crypto.PublicKey import RSA

      RSA.generate(3072)
  javascript:
    flagged: |
      generateKeyPairSync("rsa", { modulusLength: 1024 });
    fixed: |
      generateKeyPairSync("rsa", { modulusLength: 3072 });
  go:
    flagged: |
      package app

      import "crypto/rsa"

      func run() {
          rsa.GenerateKey(random, 1024)
      }
    fixed: |
      package app

      import "crypto/rsa"

      func run() {
          rsa.GenerateKey(random, 3072)
      }
  java:
    flagged: |
      class App {
          void run() throws Exception {
              KeyPairGenerator.getInstance("RSA").initialize(1024);
          }
      }
    fixed: |
      class App {
          void run() throws Exception {
              KeyPairGenerator.getInstance("RSA").initialize(3072);
          }
      }
  kotlin:
    flagged: |
      fun run() {
          KeyPairGenerator.getInstance("RSA").initialize(1024)
      }
    fixed: |
      fun run() {
          KeyPairGenerator.getInstance("RSA").initialize(3072)
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              RSA.Create(1024);
          }
      }
    fixed: |
      class App {
          void Run() {
              RSA.Create(3072);
          }
      }
  php:
    flagged: |
      <?php
      openssl_pkey_new(["private_key_bits" => 1024]);
    fixed: |
      <?php
      openssl_pkey_new(["private_key_bits" => 3072]);
  ruby:
    flagged: |
      OpenSSL::PKey::RSA.new(1024)
    fixed: |
      OpenSSL::PKey::RSA.new(3072)
  rust:
    flagged: |
      fn main() {
          rsa::RsaPrivateKey::new(&mut random, 1024);
      }
    fixed: |
      fn main() {
          rsa::RsaPrivateKey::new(&mut random, 3072);
      }
    beside:
      Cargo.toml: |
        [package]
        name = "app"
        edition = "2024"
        [dependencies]
        rsa = "*"

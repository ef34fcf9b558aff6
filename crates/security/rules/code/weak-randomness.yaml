id: weak-randomness
title: A secret from a generator that can be predicted
severity: medium
cwe: 338
reason: >-
  The usual random generators are made for simulations. A few of their outputs give away all the rest.
fix: >-
  Use the generator that the language has for cryptography.
code:
  python:
    - call: 'random.{random,randint,randrange,choice,choices,sample,getrandbits}'
      near: '(?i)token|secret|passw|nonce|salt|otp\b|session_?(id|key)|api_?key|csrf|(reset|verification)_?code'
  javascript:
    - call: Math.random
      near: '(?i)token|secret|passw|nonce|salt|otp\b|session_?(id|key)|api_?key|csrf|(reset|verification)_?code'
  go:
    - call: 'math/rand{,/v2}.{Int,Intn,IntN,Int31,Int63,Uint32,Uint64,Read}'
      near: '(?i)token|secret|passw|nonce|salt|otp\b|session_?(id|key)|api_?key|csrf|(reset|verification)_?code'
  java kotlin:
    - call: >-
        Math.random Random.next{Int,Long,Bytes} ThreadLocalRandom.*next{Int,Long}
        RandomStringUtils.random{,Alphanumeric,Numeric}
      near: '(?i)token|secret|passw|nonce|salt|otp\b|session_?(id|key)|api_?key|csrf|(reset|verification)_?code'
  csharp:
    - call: 'Random.{,Shared.}Next{,Bytes}'
      near: '(?i)token|secret|passw|nonce|salt|otp\b|session_?(id|key)|api_?key|csrf|(reset|verification)_?code'
  php:
    - call: rand mt_rand uniqid str_shuffle
      near: '(?i)token|secret|passw|nonce|salt|otp\b|session_?(id|key)|api_?key|csrf|(reset|verification)_?code'
  ruby:
    - call: 'rand Random.{,new.}rand'
      near: '(?i)token|secret|passw|nonce|salt|otp\b|session_?(id|key)|api_?key|csrf|(reset|verification)_?code'
  rust:
    - call: 'fastrand.{u32,u64,u128,alphanumeric}'
      near: '(?i)token|secret|passw|nonce|salt|otp\b|session_?(id|key)|api_?key|csrf|(reset|verification)_?code'
examples:
  python:
    flagged: |
      import random

      token = random.getrandbits(128)
    fixed: |
      import secrets

      token = secrets.token_hex(16)
  javascript:
    flagged: |
      const token = Math.random().toString(36);
    fixed: |
      const token = crypto.randomUUID();
  go:
    flagged: |
      package app

      import "math/rand"

      func run() {
          rand.Read(token)
      }
    fixed: |
      package app

      import "crypto/rand"

      func run() {
          rand.Read(token)
      }
  java:
    flagged: |
      class App {
          void run() throws Exception {
              long token = new Random().nextLong();
          }
      }
    fixed: |
      class App {
          void run() throws Exception {
              long token = new SecureRandom().nextLong();
          }
      }
  kotlin:
    flagged: |
      fun run() {
          val token = Random.nextLong()
      }
    fixed: |
      fun run() {
          val token = SecureRandom().nextLong()
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              var token = new Random().Next();
          }
      }
    fixed: |
      class App {
          void Run() {
              var token = RandomNumberGenerator.GetBytes(16);
          }
      }
  php:
    flagged: |
      <?php
      $token = uniqid();
    fixed: |
      <?php
      $token = bin2hex(random_bytes(16));
  ruby:
    flagged: |
      token = rand(10**20)
    fixed: |
      token = SecureRandom.hex(16)
  rust:
    flagged: |
      fn main() {
          let token = fastrand::u128(..);
      }
    fixed: |
      fn main() {
          let token = getrandom::u64();
      }
    beside:
      Cargo.toml: |
        [package]
        name = "app"
        edition = "2024"
        [dependencies]
        fastrand = "*"
        getrandom = "*"

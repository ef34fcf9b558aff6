id: weak-hash
title: MD5 or SHA-1 for a password or a signature
severity: medium
cwe: 328
reason: >-
  Collisions of these hashes can be made at will, and billions of guesses at a password can be tried each second.
  As a checksum or a cache key they are fine, and are not reported.
fix: >-
  For passwords use Argon2, scrypt or bcrypt. For signatures use HMAC with SHA-256.
code:
  python:
    - call: 'hashlib.{md5,sha1} Crypto*.{MD5,SHA1}.new'
      near: '(?i)passw|pwd|secret|signature|credential'
      without: {usedforsecurity: '^false$'}
    - call: hashlib.new
      near: '(?i)passw|pwd|secret|signature|credential'
      value: '(?i)^(md[245]|sha-?1)$'
  javascript:
    - call: crypto.createHash
      near: '(?i)passw|pwd|secret|signature|credential'
      value: '(?i)^(md[245]|sha-?1)$'
    - call: 'md5 sha1 crypto-js.{MD5,SHA1}'
      near: '(?i)passw|pwd|secret|signature|credential'
  go:
    - call: 'crypto/{md5,sha1}.{New,Sum}'
      near: '(?i)passw|pwd|secret|signature|credential'
  java kotlin:
    - call: MessageDigest.getInstance
      near: '(?i)passw|pwd|secret|signature|credential'
      value: '(?i)^(md[245]|sha-?1)$'
    - call: 'DigestUtils.{md5,sha1}{,Hex}'
      near: '(?i)passw|pwd|secret|signature|credential'
  csharp:
    - call: '{MD5,SHA1}.{Create,HashData} {MD5,SHA1}CryptoServiceProvider SHA1Managed'
      near: '(?i)passw|pwd|secret|signature|credential'
  php:
    - call: md5 sha1
      near: '(?i)passw|pwd|secret|signature|credential'
    - call: hash
      near: '(?i)passw|pwd|secret|signature|credential'
      value: '(?i)^(md[245]|sha-?1)$'
  ruby:
    - call: 'Digest.{MD5,SHA1}.{new,digest,hexdigest,base64digest}'
      near: '(?i)passw|pwd|secret|signature|credential'
  rust:
    - call: 'md5.compute md5.Md5.{new,digest} sha1.Sha1.{new,digest}'
      near: '(?i)passw|pwd|secret|signature|credential'
examples:
  python:
    flagged: |
      import hashlib

      stored = hashlib.md5(password).hexdigest()
    fixed: |
      import hashlib

      stored = hashlib.scrypt(password, salt=salt, n=2**17, r=8, p=1)
  javascript:
    flagged: |
      import crypto from "node:crypto";

      crypto.createHash("md5").update(password);
    fixed: |
      import crypto from "node:crypto";

      crypto.scryptSync(password, salt, 64);
  go:
    flagged: |
      package app

      import "crypto/md5"

      func run() {
          md5.Sum(password)
      }
    fixed: |
      package app

      import "golang.org/x/crypto/bcrypt"

      func run() {
          bcrypt.GenerateFromPassword(password, 12)
      }
  java:
    flagged: |
      class App {
          void run() throws Exception {
              MessageDigest.getInstance("MD5").digest(password);
          }
      }
    fixed: |
      class App {
          void run() throws Exception {
              new BCryptPasswordEncoder().encode(password);
          }
      }
  kotlin:
    flagged: |
      fun run() {
          MessageDigest.getInstance("SHA-1").digest(password)
      }
    fixed: |
      fun run() {
          BCryptPasswordEncoder().encode(password)
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              MD5.HashData(password);
          }
      }
    fixed: |
      class App {
          void Run() {
              Rfc2898DeriveBytes.Pbkdf2(password, salt, 600000, HashAlgorithmName.SHA256, 32);
          }
      }
  php:
    flagged: |
      <?php
      $stored = md5($password);
    fixed: |
      <?php
      $stored = password_hash($password, PASSWORD_DEFAULT);
  ruby:
    flagged: |
      Digest::MD5.hexdigest(password)
    fixed: |
      BCrypt::Password.create(password)
  rust:
    flagged: |
      fn main() {
          md5::compute(password);
      }
    fixed: |
      fn main() {
          hasher.hash_password(password, &salt);
      }
    beside:
      Cargo.toml: |
        [package]
        name = "app"
        edition = "2024"
        [dependencies]
        md5 = "*"

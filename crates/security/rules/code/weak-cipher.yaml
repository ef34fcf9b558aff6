id: weak-cipher
title: A broken cipher, or ECB mode
severity: medium
cwe: 327
reason: >-
  DES, RC2, RC4 and Blowfish can be broken or have too small a block. ECB gives equal blocks for equal text, so
  the text shows through.
fix: >-
  Use AES-GCM or ChaCha20-Poly1305, with a new nonce for each message.
code:
  python:
    - call: 'Crypto*.{DES,DES3,ARC2,ARC4,Blowfish}.new cryptography.*.{TripleDES,ARC4,Blowfish,ECB}'
    - call: 'Crypto*.AES.new'
      argument: '1 mode'
      value: 'MODE_ECB$'
  javascript:
    - call: 'crypto.create{Cipheriv,Decipheriv}'
      value: '(?i)^(des|3des|desede|rc2|rc4|arcfour|bf|blowfish)\b|\becb\b'
    - call: crypto.createCipher
  go:
    - call: 'crypto/des.{NewCipher,NewTripleDESCipher} crypto/rc4.NewCipher'
  java kotlin:
    - call: Cipher.getInstance
      value: '(?i)^(des|3des|desede|rc2|rc4|arcfour|bf|blowfish)\b|\becb\b|^AES$'
      unless: '^RSA'
  csharp:
    - call: '{DES,TripleDES,RC2}.Create {DES,TripleDES,RC2}CryptoServiceProvider'
    - set: Mode
      value: 'CipherMode\.ECB$'
  php:
    - call: 'openssl_{encrypt,decrypt}'
      argument: '1'
      value: '(?i)^(des|3des|desede|rc2|rc4|arcfour|bf|blowfish)\b|\becb\b'
  ruby:
    - call: OpenSSL.Cipher.new
      value: '(?i)^(des|3des|desede|rc2|rc4|arcfour|bf|blowfish)\b|\becb\b'
  rust:
    - call: 'des.{Des,TdesEde3}.new{,_from_slice} rc4.Rc4.new'
examples:
  python:
    flagged: |
      from Crypto.Cipher import AES

      AES.new(key, AES.MODE_ECB)
    fixed: |
      from Crypto.Cipher import AES

      AES.new(key, AES.MODE_GCM)
  javascript:
    flagged: |
      import crypto from "node:crypto";

      crypto.createCipheriv("aes-128-ecb", key, null);
    fixed: |
      import crypto from "node:crypto";

      crypto.createCipheriv("aes-256-gcm", key, nonce);
  go:
    flagged: |
      package app

      import "crypto/des"

      func run() {
          des.NewCipher(key)
      }
    fixed: |
      package app

      import "crypto/aes"

      func run() {
          aes.NewCipher(key)
      }
  java:
    flagged: |
      class App {
          void run() throws Exception {
              Cipher.getInstance("AES");
          }
      }
    fixed: |
      class App {
          void run() throws Exception {
              Cipher.getInstance("AES/GCM/NoPadding");
          }
      }
  kotlin:
    flagged: |
      fun run() {
          Cipher.getInstance("DES/CBC/PKCS5Padding")
      }
    fixed: |
      fun run() {
          Cipher.getInstance("AES/GCM/NoPadding")
      }
  csharp:
    flagged: |
      class App {
          void Run() {
              DES.Create();
          }
      }
    fixed: |
      class App {
          void Run() {
              new AesGcm(key, 16);
          }
      }
  php:
    flagged: |
      <?php
      openssl_encrypt($text, "aes-128-ecb", $key);
    fixed: |
      <?php
      openssl_encrypt($text, "aes-256-gcm", $key, 0, $nonce, $tag);
  ruby:
    flagged: |
      OpenSSL::Cipher.new("des")
    fixed: |
      OpenSSL::Cipher.new("aes-256-gcm")
  rust:
    flagged: |
      fn main() {
          des::Des::new(key);
      }
    fixed: |
      fn main() {
          aes_gcm::Aes256Gcm::new(key);
      }
    beside:
      Cargo.toml: |
        [package]
        name = "app"
        edition = "2024"
        [dependencies]
        aes_gcm = "*"
        des = "*"

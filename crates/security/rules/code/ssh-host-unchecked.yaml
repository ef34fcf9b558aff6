id: ssh-host-unchecked
title: SSH with no check of the host's key
severity: medium
cwe: 322
reason: >-
  Anyone on the path can pose as the host, and take the password or the commands.
fix: >-
  Load the known hosts, and refuse a key that is not among them.
code:
  python:
    - call: '.set_missing_host_key_policy'
      value: '(AutoAdd|Warning)Policy$'
  go:
    - call: golang.org/x/crypto/ssh.InsecureIgnoreHostKey
  java kotlin:
    - call: '.{setConfig,put}'
      with: {'0': '^StrictHostKeyChecking$', '1': '^no$'}
  ruby:
    - set: verify_host_key
      value: '^(never|false)$'
examples:
  python:
    flagged: |
      client.set_missing_host_key_policy(paramiko.AutoAddPolicy())
    fixed: |
      client.set_missing_host_key_policy(paramiko.RejectPolicy())
  go:
    flagged: |
      package app

      import "golang.org/x/crypto/ssh"

      func run() {
          config.HostKeyCallback = ssh.InsecureIgnoreHostKey()
      }
    fixed: |
      package app

      import "golang.org/x/crypto/ssh"

      func run() {
          config.HostKeyCallback = ssh.FixedHostKey(key)
      }
  java:
    flagged: |
      class App {
          void run() throws Exception {
              session.setConfig("StrictHostKeyChecking", "no");
          }
      }
    fixed: |
      class App {
          void run() throws Exception {
              session.setConfig("StrictHostKeyChecking", "yes");
          }
      }
  kotlin:
    flagged: |
      fun run() {
          session.setConfig("StrictHostKeyChecking", "no")
      }
    fixed: |
      fun run() {
          session.setConfig("StrictHostKeyChecking", "yes")
      }
  ruby:
    flagged: |
      Net::SSH.start(host, user, verify_host_key: :never)
    fixed: |
      Net::SSH.start(host, user, verify_host_key: :always)

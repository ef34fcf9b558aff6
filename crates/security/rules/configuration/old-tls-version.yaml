id: old-tls-version
title: Service accepts TLS before 1.2
severity: medium
cwe: 326
reason: >-
  TLS 1.0 and 1.1 rest on broken hashes and ciphers, and are deprecated.
fix: >-
  Require TLS 1.2 or later.
configuration:
  - format: terraform
    at: 'resource.**.min_tls_version|minimum_tls_version|ssl_minimal_tls_version_enforced|min_protocol_version'
    when: { matches: '^(TLS[v_]?)?1[._][01]$' }
    detail: it accepts {.}
  - format: terraform
    at: 'resource.**.minimum_protocol_version|security_policy|tls_security_policy|ssl_policy'
    when:
      matches: '^(SSLv3|TLSv1|TLSv1_2016|TLSv1\.1_2016|TLS_1_0|Policy-Min-TLS-1-0-.*|ELBSecurityPolicy-(201[56]-..|FS-2018-06|(TLS|TLS13|FS)-1-[01]-.*))$'
    detail: its policy is {.}
examples:
  aws:
    file: main.tf
    flagged: |
      resource "aws_lb_listener" "main" {
        ssl_policy = "ELBSecurityPolicy-2016-08"
      }
    fixed: |
      resource "aws_lb_listener" "main" {
        ssl_policy = "ELBSecurityPolicy-TLS13-1-2-2021-06"
      }
  google:
    file: main.tf
    flagged: |
      resource "google_compute_ssl_policy" "main" {
        min_tls_version = "TLS_1_0"
      }
    fixed: |
      resource "google_compute_ssl_policy" "main" {
        min_tls_version = "TLS_1_2"
      }
  azure:
    file: main.tf
    flagged: |
      resource "azurerm_storage_account" "main" {
        min_tls_version = "TLS1_0"
      }
    fixed: |
      resource "azurerm_storage_account" "main" {
        min_tls_version = "TLS1_2"
      }

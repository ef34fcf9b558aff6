id: public-database
title: Database is reachable from the internet
severity: high
cwe: 668
reason: >-
  A database with a public address has only its password, and perhaps a firewall, between its data and everyone.
fix: >-
  Keep it on a private network, and allow only the addresses of the programs that use it.
configuration:
  - format: terraform
    at: resource.*.*.publicly_accessible
    when:
      equals: true
      all: [{ path: ^.^, key: ^aws_ }]
    detail: it has a public address
  - format: terraform
    at: resource.google_sql_database_instance.*.settings.ip_configuration.authorized_networks.value
    when: { equals: [0.0.0.0/0, '::/0'] }
    detail: it accepts {.}
  - format: terraform
    at:
      - resource.google_bigquery_dataset.*.access.special_group|iam_member
      - resource.google_bigquery_dataset_iam_member|google_bigquery_dataset_iam_binding.*.member|members
    when: { equals: [allUsers, allAuthenticatedUsers] }
    detail: '{.} has {^.role}'
  - format: terraform
    at: resource.*.*.end_ip_address|end_ip
    when:
      equals: 255.255.255.255
      all:
        - { path: ^.^, key: '^azurerm_.*firewall_rule$' }
        - { path: ^.start_ip_address|start_ip, equals: 0.0.0.0 }
    detail: it accepts every address
examples:
  aws:
    file: main.tf
    flagged: |
      resource "aws_db_instance" "main" {
        publicly_accessible = true
      }
    fixed: |
      resource "aws_db_instance" "main" {
        publicly_accessible = false
      }
  google:
    file: main.tf
    flagged: |
      resource "google_sql_database_instance" "main" {
        settings {
          ip_configuration {
            authorized_networks {
              value = "0.0.0.0/0"
            }
          }
        }
      }
    fixed: |
      resource "google_sql_database_instance" "main" {
        settings {
          ip_configuration {
            authorized_networks {
              value = "203.0.113.0/24"
            }
          }
        }
      }
  azure:
    file: main.tf
    flagged: |
      resource "azurerm_mssql_firewall_rule" "main" {
        start_ip_address = "0.0.0.0"
        end_ip_address   = "255.255.255.255"
      }
    fixed: |
      resource "azurerm_mssql_firewall_rule" "main" {
        start_ip_address = "203.0.113.1"
        end_ip_address   = "203.0.113.9"
      }

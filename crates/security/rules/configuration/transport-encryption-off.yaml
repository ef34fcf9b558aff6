id: transport-encryption-off
title: Service accepts unencrypted connections
severity: medium
cwe: 319
reason: >-
  Without TLS, passwords and data can be read and changed by anyone on the network path.
fix: >-
  Require TLS, and redirect plain HTTP to it.
configuration:
  - format: terraform
    at:
      - resource.*.*.transit_encryption_enabled|ssl_enforcement_enabled|https_only
      - resource.*.*.enable_https_traffic_only|https_traffic_only_enabled
      - resource.*.*.domain_endpoint_options.enforce_https
      - resource.*.*.node_to_node_encryption.enabled
    when: { equals: false }
    detail: '`{key}` is false'
  - format: terraform
    at: resource.azurerm_redis_cache.*.enable_non_ssl_port|non_ssl_port_enabled
    when: { equals: true }
    detail: its plain port is open
  - format: terraform
    at:
      - resource.aws_cloudfront_distribution.*.*.viewer_protocol_policy
      - resource.aws_msk_cluster.*.encryption_info.encryption_in_transit.client_broker
      - resource.google_sql_database_instance.*.settings.ip_configuration.ssl_mode
    when: { equals: [allow-all, PLAINTEXT, TLS_PLAINTEXT, ALLOW_UNENCRYPTED_AND_ENCRYPTED] }
    detail: '{key} is {.}'
examples:
  aws:
    file: main.tf
    flagged: |
      resource "aws_elasticache_replication_group" "main" {
        transit_encryption_enabled = false
      }
    fixed: |
      resource "aws_elasticache_replication_group" "main" {
        transit_encryption_enabled = true
      }
  google:
    file: main.tf
    flagged: |
      resource "google_sql_database_instance" "main" {
        settings {
          ip_configuration {
            ssl_mode = "ALLOW_UNENCRYPTED_AND_ENCRYPTED"
          }
        }
      }
    fixed: |
      resource "google_sql_database_instance" "main" {
        settings {
          ip_configuration {
            ssl_mode = "ENCRYPTED_ONLY"
          }
        }
      }
  azure:
    file: main.tf
    flagged: |
      resource "azurerm_storage_account" "main" {
        https_traffic_only_enabled = false
      }
    fixed: |
      resource "azurerm_storage_account" "main" {
        https_traffic_only_enabled = true
      }

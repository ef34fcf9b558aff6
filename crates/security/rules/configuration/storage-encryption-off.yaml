id: storage-encryption-off
title: Encryption at rest is switched off
severity: medium
cwe: 311
reason: >-
  Unencrypted disks, snapshots and backups can be read by whoever gets a copy. Most cannot be encrypted later without
  being made anew.
fix: >-
  Switch encryption on. The provider's own key needs no further setup.
configuration:
  - format: terraform
    at:
      - resource.*.*.encrypted|storage_encrypted|at_rest_encryption_enabled
      - resource.*.*.root_block_device|ebs_block_device.encrypted
      - resource.aws_launch_template.*.block_device_mappings.ebs.encrypted
      - resource.aws_ebs_encryption_by_default.*.enabled
      - resource.*.*.encrypt_at_rest.enabled
      - resource.azurerm_managed_disk.*.encryption_settings.enabled
      - resource.azurerm_mssql_database.*.transparent_data_encryption_enabled
    when: { equals: false }
    detail: '`{key}` is false'
examples:
  aws:
    file: main.tf
    flagged: |
      resource "aws_db_instance" "main" {
        storage_encrypted = false
      }
    fixed: |
      resource "aws_db_instance" "main" {
        storage_encrypted = true
      }
  azure:
    file: main.tf
    flagged: |
      resource "azurerm_mssql_database" "main" {
        transparent_data_encryption_enabled = false
      }
    fixed: |
      resource "azurerm_mssql_database" "main" {
        transparent_data_encryption_enabled = true
      }

id: public-bucket
title: Storage is public
severity: high
cwe: 732
reason: >-
  Anyone can read what is in a public bucket, including what is put there later by mistake. If it is writable, anyone
  can replace it.
fix: >-
  Make it private, and serve public files through a CDN or by signed URLs.
configuration:
  - format: terraform
    at: resource.aws_s3_bucket|aws_s3_bucket_acl.*.acl
    when: { equals: [public-read, public-read-write, authenticated-read] }
    # Web sites and downloads are served so on purpose.
    lower_when: { equals: public-read }
    detail: its ACL is {.}
  - format: terraform
    at: resource.aws_s3_bucket_public_access_block|aws_s3_account_public_access_block.*
    when:
      path: block_public_acls|block_public_policy|ignore_public_acls|restrict_public_buckets
      equals: false
    severity: medium
    detail: public access is not wholly blocked
  - format: terraform
    at:
      - resource.google_storage_bucket_iam_member|google_storage_bucket_iam_binding.*.member|members
      - resource.google_storage_bucket_access_control|google_storage_default_object_access_control.*.entity
    when: { equals: [allUsers, allAuthenticatedUsers] }
    detail: '{.} has {^.role}'
  - format: terraform
    at: resource.azurerm_storage_container.*.container_access_type
    when: { equals: [blob, container] }
    detail: anyone may read its blobs
examples:
  aws:
    file: main.tf
    flagged: |
      resource "aws_s3_bucket_acl" "main" {
        bucket = "reports"
        acl    = "public-read-write"
      }
    fixed: |
      resource "aws_s3_bucket_acl" "main" {
        bucket = "reports"
        acl    = "private"
      }
  google:
    file: main.tf
    flagged: |
      resource "google_storage_bucket_iam_member" "main" {
        bucket = "reports"
        role   = "roles/storage.objectViewer"
        member = "allUsers"
      }
    fixed: |
      resource "google_storage_bucket_iam_member" "main" {
        bucket = "reports"
        role   = "roles/storage.objectViewer"
        member = "group:staff@example.com"
      }
  azure:
    file: main.tf
    flagged: |
      resource "azurerm_storage_container" "main" {
        container_access_type = "blob"
      }
    fixed: |
      resource "azurerm_storage_container" "main" {
        container_access_type = "private"
      }

id: iam-wildcard
title: Policy grants everything
severity: high
cwe: 269
reason: >-
  An identity that may do anything turns one leaked key, or one flaw in the program that holds it, into the loss of
  the whole account.
fix: >-
  Grant the actions that are used, on the resources that they are used on.
configuration:
  - format: terraform
    at: &actions ['resource.**.Statement.Action', data.aws_iam_policy_document.*.statement.actions]
    when:
      equals: ['*', '*:*', 'iam:*']
      all: &unbounded
        - any: [{ path: ^.Effect|effect, missing: true }, { path: ^.Effect|effect, equals: Allow }]
        - { path: ^.Resource|resources, equals: '*' }
        # In a policy with a principal, `*` is only the resource that has the policy.
        - { path: ^.Condition|condition|Principal|principals, missing: true }
    detail: it allows {.} on every resource
  - format: terraform
    at: *actions
    when:
      matches: '^(s3|ec2|kms|sts|ssm|rds|lambda|dynamodb|secretsmanager):\*$'
      all: *unbounded
    severity: medium
    detail: it allows {.} on every resource
  - format: terraform
    at: resource.*.*.policy_arn|managed_policy_arns
    when: { matches: ':policy/AdministratorAccess$' }
    severity: medium
    detail: it grants AdministratorAccess
  - format: terraform
    at: &roles resource.*.*.role
    when:
      equals: roles/owner
      all: [{ path: ^.member|members, matches: '^(serviceAccount:|all(Authenticated)?Users$)' }]
    detail: it grants {.}
  - format: terraform
    at: *roles
    when: { equals: [roles/owner, roles/editor] }
    severity: medium
    detail: it grants {.}
  - format: terraform
    at: resource.azurerm_role_definition.*.permissions.actions
    when:
      equals: '*'
      not: { path: ^.not_actions, matches: . }
    detail: it allows every action
examples:
  aws:
    file: main.tf
    flagged: |
      resource "aws_iam_policy" "main" {
        policy = jsonencode({
          Statement = [{
            Effect = "Allow"
            Action = "*"
            Resource = "*"
          }]
        })
      }
    fixed: |
      resource "aws_iam_policy" "main" {
        policy = jsonencode({
          Statement = [{
            Effect = "Allow"
            Action = "s3:GetObject"
            Resource = "arn:aws:s3:::reports/*"
          }]
        })
      }
  google:
    file: main.tf
    flagged: |
      resource "google_project_iam_member" "main" {
        role   = "roles/owner"
        member = "serviceAccount:web@example.com"
      }
    fixed: |
      resource "google_project_iam_member" "main" {
        role   = "roles/logging.logWriter"
        member = "serviceAccount:web@example.com"
      }
  azure:
    file: main.tf
    flagged: |
      resource "azurerm_role_definition" "main" {
        permissions {
          actions = ["*"]
        }
      }
    fixed: |
      resource "azurerm_role_definition" "main" {
        permissions {
          actions = ["Microsoft.Storage/storageAccounts/read"]
        }
      }

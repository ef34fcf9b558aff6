id: iam-any-principal
title: Policy lets anyone in
severity: high
cwe: 284
reason: >-
  A principal of `*` with no condition is everyone on the internet, or everyone with an AWS account.
fix: >-
  Name the accounts or roles, or add a condition such as `aws:PrincipalOrgID` or `aws:SourceArn`.
configuration:
  - format: terraform
    at: &statements ['resource.**.Statement', data.aws_iam_policy_document.*.statement]
    when:
      all:
        - &anyone
          all:
            - any: [{ path: Effect|effect, missing: true }, { path: Effect|effect, equals: Allow }]
            - { path: Condition|condition, missing: true }
          any:
            - { path: Principal, equals: '*' }
            - { path: Principal|principals.AWS|identifiers, equals: '*' }
          # An endpoint's policy only narrows what its network may do.
          not: { path: ^.^.^, key: ^aws_vpc_endpoint }
        - path: Action|actions
          not: { equals: ['s3:GetObject', 'execute-api:Invoke'] }
        - any: [{ key: ^Statement }, { path: actions, matches: '^(sts|kms|sqs|sns|secretsmanager):' }]
      # A search domain in a VPC is guarded by its security groups.
      not: { path: ^.^.vpc_options, missing: false }
    detail: anyone may {Action|actions}
  # It may be meant, as for a web site's files, or the document may be for an endpoint.
  - format: terraform
    at: *statements
    when: *anyone
    severity: medium
    detail: anyone may {Action|actions}
examples:
  aws:
    file: main.tf
    flagged: |
      resource "aws_sqs_queue_policy" "main" {
        policy = jsonencode({
          Statement = [{
            Effect = "Allow"
            Action = "sqs:SendMessage"
            Principal = "*"
          }]
        })
      }
    fixed: |
      resource "aws_sqs_queue_policy" "main" {
        policy = jsonencode({
          Statement = [{
            Effect = "Allow"
            Action = "sqs:SendMessage"
            Principal = { AWS = "arn:aws:iam::111122223333:role/web" }
          }]
        })
      }

id: open-ingress
title: Sensitive port is open to the internet
severity: high
cwe: 284
reason: >-
  Ports for remote logins and databases are scanned all the time. Open to every address, one weak password or
  unpatched flaw is enough.
fix: >-
  Allow only your own ranges or security groups, and reach machines through a VPN or the provider's session service.
configuration:
  - format: terraform
    at:
      - resource.aws_security_group|aws_default_security_group.*.ingress.cidr_blocks|ipv6_cidr_blocks
      - resource.aws_security_group_rule.*.cidr_blocks|ipv6_cidr_blocks
      - resource.aws_vpc_security_group_ingress_rule.*.cidr_ipv4|cidr_ipv6
    when:
      equals: &anywhere [0.0.0.0/0, '::/0']
      all:
        - any: [{ path: ^.type, missing: true }, { path: ^.type, equals: ingress }]
        - any:
            - { path: ^.protocol|ip_protocol, equals: [-1, all] }
            - all:
                - { path: ^.protocol|ip_protocol, equals: [tcp, 6] }
                - path: ^
                  # Remote logins, file sharing, Docker, etcd, the kubelet, databases and caches.
                  covers: &sensitive
                    [22, 23, 445, 1433, 1521, 2375, 2379, 3306, 3389, 5432, 5900, 5985, 6379, 9200, 10250, 11211, 27017]
    # A bastion is there to take logins.
    lower_when: { path: ^, any: [&bastion { key: 'bastion|jump' }, { path: ^, all: [*bastion] }] }
    detail: '{.} may reach sensitive ports'
  - format: terraform
    at: resource.google_compute_firewall.*.source_ranges
    when:
      equals: *anywhere
      not:
        any: [{ path: ^.direction, equals: EGRESS }, { path: ^.disabled, equals: true }]
      all:
        - path: ^.allow
          all: [{ path: protocol, equals: [tcp, all, 6] }]
          any: [{ path: ports, missing: true }, { path: ports, covers: *sensitive }]
    detail: '{.} may reach sensitive ports'
  - format: terraform
    at:
      - resource.azurerm_network_security_rule.*.source_address_prefix|source_address_prefixes
      - resource.azurerm_network_security_group.*.security_rule.source_address_prefix|source_address_prefixes
    when:
      equals: ['*', Internet, Any, 0.0.0.0/0, '::/0']
      all:
        - { path: ^.direction, equals: Inbound }
        - { path: ^.access, equals: Allow }
        - { path: ^.protocol, equals: [Tcp, '*'] }
        - { path: ^.destination_port_range|destination_port_ranges, covers: *sensitive }
    detail: any address may reach ports {^.destination_port_range|destination_port_ranges}
examples:
  aws:
    file: main.tf
    flagged: |
      resource "aws_security_group" "main" {
        ingress {
          protocol    = "tcp"
          from_port   = 22
          to_port     = 22
          cidr_blocks = ["0.0.0.0/0"]
        }
      }
    fixed: |
      resource "aws_security_group" "main" {
        ingress {
          protocol    = "tcp"
          from_port   = 22
          to_port     = 22
          cidr_blocks = ["10.0.0.0/16"]
        }
      }
  google:
    file: main.tf
    flagged: |
      resource "google_compute_firewall" "main" {
        source_ranges = ["0.0.0.0/0"]
        allow {
          protocol = "tcp"
          ports    = ["3000-4000"]
        }
      }
    fixed: |
      resource "google_compute_firewall" "main" {
        source_ranges = ["0.0.0.0/0"]
        allow {
          protocol = "tcp"
          ports    = ["443"]
        }
      }
  azure:
    file: main.tf
    flagged: |
      resource "azurerm_network_security_rule" "main" {
        direction              = "Inbound"
        access                 = "Allow"
        protocol               = "Tcp"
        destination_port_range = "3389"
        source_address_prefix  = "*"
      }
    fixed: |
      resource "azurerm_network_security_rule" "main" {
        direction              = "Inbound"
        access                 = "Allow"
        protocol               = "Tcp"
        destination_port_range = "3389"
        source_address_prefix  = "VirtualNetwork"
      }

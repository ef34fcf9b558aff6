id: host-namespace
title: Container shares the host's namespace
severity: medium
cwe: 653
reason: >-
  In the host's process, IPC or network namespace a container sees the host's processes and their environment, or
  reaches services that listen only on its loopback address.
fix: >-
  Remove the setting, and publish the ports that are needed. Keep it only for agents whose job is to watch the node.
configuration:
  - format: kubernetes
    at: '**.hostPID|hostIPC|hostNetwork'
    when:
      equals: true
      not: { path: $.kind, equals: PodSecurityPolicy }
    detail: '{key} is on'
  - format: compose
    at: services.*.pid|ipc|userns_mode
    when: { equals: host }
    detail: '{key} is the host''s'
  - format: compose
    at: services.*.network_mode
    when: { equals: host }
    severity: low
    detail: it is on the host's network
examples:
  kubernetes:
    file: deploy/web.yaml
    flagged: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
      spec:
        hostPID: true
        containers:
          - name: app
            image: shop/web:1.4.2
    fixed: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
      spec:
        containers:
          - name: app
            image: shop/web:1.4.2
  helm:
    file: chart/values.yaml
    flagged: |
      hostNetwork: true
    fixed: |
      hostNetwork: false
    beside:
      chart/Chart.yaml: |
        name: web
      chart/templates/web.yaml: |
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
        spec:
          {{- if .Values.hostNetwork }}
          hostNetwork: true
          {{- end }}
          containers:
            - name: app
              image: shop/web:1.4.2
  compose:
    file: compose.yaml
    flagged: |
      services:
        web:
          image: shop/web:1.4.2
          pid: host
    fixed: |
      services:
        web:
          image: shop/web:1.4.2
          init: true

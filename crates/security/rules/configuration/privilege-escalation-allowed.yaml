id: privilege-escalation-allowed
title: Container may gain privileges
severity: medium
cwe: 269
reason: >-
  With `allowPrivilegeEscalation` a setuid program in the image turns any user in the container into root.
fix: >-
  Set `allowPrivilegeEscalation: false`.
configuration:
  - format: kubernetes
    at: '**.containers|initContainers|ephemeralContainers.securityContext.allowPrivilegeEscalation'
    when:
      equals: true
      not: { path: ^.privileged, equals: true }
    detail: container {^.^.name} may gain privileges
examples:
  kubernetes:
    file: deploy/web.yaml
    flagged: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
      spec:
        containers:
          - name: app
            image: shop/web:1.4.2
            securityContext:
              allowPrivilegeEscalation: true
    fixed: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
      spec:
        containers:
          - name: app
            image: shop/web:1.4.2
            securityContext:
              allowPrivilegeEscalation: false
  helm:
    file: chart/values.yaml
    flagged: |
      securityContext:
        allowPrivilegeEscalation: true
    fixed: |
      securityContext:
        allowPrivilegeEscalation: false
    beside:
      chart/Chart.yaml: |
        name: web
      chart/templates/web.yaml: |
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
        spec:
          containers:
            - name: app
              image: shop/web:1.4.2
              securityContext:
                {{- toYaml .Values.securityContext | nindent 8 }}

id: privileged-container
title: Privileged container
severity: high
cwe: 250
reason: >-
  A privileged container has every capability and all of the host's devices, so whoever breaks into it owns the host.
fix: >-
  Remove `privileged`, and add only the capabilities and devices that the program needs.
configuration:
  - format: kubernetes
    at: '**.containers|initContainers|ephemeralContainers.securityContext.privileged'
    when: { equals: true }
    # A driver or an agent on every node most often needs it.
    lower_when: { path: $.kind, equals: DaemonSet }
    detail: container {^.^.name} is privileged
  - format: compose
    at: services.*.privileged
    when: { equals: true }
    detail: it is privileged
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
              privileged: true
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
              privileged: false
  helm:
    file: chart/values.yaml
    flagged: |
      securityContext:
        privileged: true
    fixed: |
      securityContext:
        privileged: false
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
  compose:
    file: compose.yaml
    flagged: |
      services:
        web:
          image: shop/web:1.4.2
          privileged: true
    fixed: |
      services:
        web:
          image: shop/web:1.4.2
          cap_add: [NET_BIND_SERVICE]

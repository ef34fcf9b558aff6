id: dangerous-capability
title: Container gains a dangerous capability
severity: high
cwe: 250
reason: >-
  `SYS_ADMIN` and `SYS_MODULE` are each enough to leave a container. Others let it trace processes, read any file or
  change the network.
fix: >-
  Drop `ALL`, and add back only narrow capabilities such as `NET_BIND_SERVICE`.
configuration:
  - format: kubernetes
    at: &added '**.containers|initContainers|ephemeralContainers.securityContext.capabilities.add'
    when:
      equals: &escapes [ALL, SYS_ADMIN, SYS_MODULE, CAP_SYS_ADMIN, CAP_SYS_MODULE]
      # A privileged container has them all, and is a finding already.
      not: &privileged { path: ^.^.privileged, equals: true }
    # A driver or an agent on every node most often needs it.
    lower_when: { path: $.kind, equals: DaemonSet }
    detail: container {^.^.^.name} gains {.}
  - format: kubernetes
    at: *added
    when:
      matches: &reaches '^(CAP_)?(SYS_PTRACE|SYS_RAWIO|SYS_BOOT|NET_ADMIN|DAC_READ_SEARCH|BPF)$'
      not: *privileged
    severity: medium
    detail: container {^.^.^.name} gains {.}
  - format: compose
    at: services.*.cap_add
    when: { equals: *escapes }
    detail: it gains {.}
  - format: compose
    at: services.*.cap_add
    when: { matches: *reaches }
    severity: medium
    detail: it gains {.}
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
              capabilities:
                add: [SYS_ADMIN]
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
              capabilities:
                drop: [ALL]
                add: [NET_BIND_SERVICE]
  helm:
    file: chart/values.yaml
    flagged: |
      securityContext:
        capabilities:
          add: [ALL]
    fixed: |
      securityContext:
        capabilities:
          drop: [ALL]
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
          cap_add: [SYS_ADMIN]
    fixed: |
      services:
        web:
          image: shop/web:1.4.2
          cap_drop: [ALL]

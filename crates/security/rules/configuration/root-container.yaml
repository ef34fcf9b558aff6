id: root-container
title: Container is told to run as root
severity: medium
cwe: 250
reason: >-
  Root in a container is root to the host's kernel, so a flaw in the program or in the runtime does the most harm.
fix: >-
  Run as a user with a high number, and set `runAsNonRoot: true`. `fsGroup` gives that user a volume's files.
configuration:
  - format: kubernetes
    at: '**.containers.securityContext.runAsUser'
    when: { equals: 0 }
    detail: container {^.^.name} runs as root
  - format: kubernetes
    at: '**.spec.securityContext.runAsUser'
    when: { equals: 0 }
    detail: its pods run as root
  - format: kubernetes
    at: '**.initContainers.securityContext.runAsUser'
    when: { equals: 0 }
    severity: low
    detail: init container {^.^.name} runs as root
  - format: compose
    at: services.*.user
    when: { matches: '^(root|0)(:|$)' }
    detail: it runs as root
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
              runAsUser: 0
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
              runAsUser: 10001
              runAsNonRoot: true
  helm:
    file: chart/values.yaml
    flagged: |
      securityContext:
        runAsUser: 0
    fixed: |
      securityContext:
        runAsUser: 10001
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
          user: root
    fixed: |
      services:
        web:
          image: shop/web:1.4.2
          user: "10001"

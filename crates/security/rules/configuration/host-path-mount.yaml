id: host-path-mount
title: Host's folder is mounted
severity: medium
cwe: 668
reason: >-
  A mount of the host's own folders lets a container read the node's credentials and other pods' data. If it can write
  there, it can take over the node.
fix: >-
  Use a named volume, a persistent volume claim or an `emptyDir`. Otherwise mount the narrowest folder, read-only.
configuration:
  - format: kubernetes
    at: '**.volumes.hostPath.path'
    when: { matches: '^/(|etc|proc|sys|dev|root|home|boot|var|var/lib|var/lib/(kubelet|docker|etcd)|etc/kubernetes.*)/?$' }
    detail: it mounts {.}
  - format: kubernetes
    at: '**.volumes.hostPath.path'
    when:
      not: { matches: '\.sock$|^/etc/(localtime|timezone)$' }
    severity: low
    detail: it mounts {.}
  - format: compose
    at: [services.*.volumes, services.*.volumes.source]
    when:
      matches: '^(?<match>/(|etc|proc|sys|root|home|boot|var/lib/docker))/?(:|$)'
      any: [{ contains: ':' }, { key: source }]
    detail: it mounts {match}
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
        volumes:
          - name: data
            hostPath:
              path: /
    fixed: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
      spec:
        containers:
          - name: app
            image: shop/web:1.4.2
        volumes:
          - name: data
            emptyDir: {}
  helm:
    file: chart/values.yaml
    flagged: |
      volume:
        hostPath:
          path: /etc
    fixed: |
      volume:
        emptyDir: {}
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
          volumes:
            - name: data
              {{- toYaml .Values.volume | nindent 6 }}
  compose:
    file: compose.yaml
    flagged: |
      services:
        web:
          image: shop/web:1.4.2
          volumes:
            - /:/host
    fixed: |
      services:
        web:
          image: shop/web:1.4.2
          volumes:
            - ./data:/data

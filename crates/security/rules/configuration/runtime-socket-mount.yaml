id: runtime-socket-mount
title: Container runtime's socket is mounted
severity: high
cwe: 250
reason: >-
  Whoever can reach the runtime's socket can start a privileged container, and so is root on the host. Mounting it
  read-only changes nothing.
fix: >-
  Remove the mount. Build images with a rootless builder, or put a proxy that allows only the needed calls in front of
  the socket.
configuration:
  - format: kubernetes
    at: '**.volumes.hostPath.path'
    when: { matches: '(docker|dockershim|containerd|crio|cri-dockerd|podman)\.sock$|^(/var)?/run(/containerd|/crio)?/?$' }
    detail: it mounts {.}
  - format: compose
    at: [services.*.volumes, services.*.volumes.source]
    when: { matches: '^(?<match>[^:]*(docker|dockershim|containerd|crio|cri-dockerd|podman)\.sock)(:|$)' }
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
              path: /run/containerd/containerd.sock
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
          path: /var/run/docker.sock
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
            - /var/run/docker.sock:/var/run/docker.sock:ro
    fixed: |
      services:
        web:
          image: shop/web:1.4.2
          volumes:
            - ./data:/data

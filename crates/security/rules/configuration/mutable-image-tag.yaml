id: mutable-image-tag
title: Image has no fixed version
severity: low
cwe: 1357
reason: >-
  `latest`, or no tag, is whatever was pushed last. What runs can change with no review, and cannot be rolled back.
fix: >-
  Name a version, and better still its digest: `shop/web:1.4.2@sha256:…`.
configuration:
  - format: kubernetes
    at: '**.containers|initContainers|ephemeralContainers.image'
    when:
      # A bare name is most often one that Kustomize or Skaffold replaces.
      matches: ':latest$|^[a-z0-9._:/-]+/[a-z0-9._-]+$'
    detail: it runs {.}
  - format: compose
    at: services.*.image
    when:
      matches: ':latest$|^([a-z0-9._:/-]+/)?[a-z0-9._-]+$'
      all: [{ path: ^.build, missing: true }]
    detail: it runs {.}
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
            image: shop/web:latest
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
      tag: latest
    fixed: |
      tag: 1.4.2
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
              image: "shop/web:{{ .Values.tag }}"
  compose:
    file: compose.yaml
    flagged: |
      services:
        cache:
          image: redis
    fixed: |
      services:
        cache:
          image: redis:7.4.1

id: rbac-wildcard
title: Role grants by wildcard
severity: high
cwe: 269
reason: >-
  A role over every resource of the core group covers secrets, and every kind that is added later. With every verb as
  well, a stolen token of its holder is an administrator's.
fix: >-
  Name the groups, resources and verbs that the program uses.
configuration:
  - format: kubernetes
    at: rules.resources
    when:
      equals: '*'
      all:
        - { path: $.kind, equals: ClusterRole }
        - { path: ^.verbs, equals: '*' }
        - &core
          path: ^.apiGroups
          any: [{ equals: ['*', rbac.authorization.k8s.io] }, { not: { matches: . } }]
    detail: it allows every verb on every resource, in all namespaces
  - format: kubernetes
    at: rules.resources
    when:
      equals: '*'
      all:
        - { path: $.kind, equals: [Role, ClusterRole] }
        - *core
    severity: medium
    detail: it allows {^.verbs} on every resource
  - format: kubernetes
    at: rules.verbs
    when:
      equals: '*'
      all:
        - { path: $.kind, equals: ClusterRole }
        - { path: ^.resources, equals: [secrets, pods, pods/exec, clusterroles, clusterrolebindings] }
    severity: medium
    detail: it allows every verb on {^.resources}
examples:
  kubernetes:
    file: deploy/web.yaml
    flagged: |
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: web
      rules:
        - apiGroups: ["*"]
          resources: ["*"]
          verbs: ["*"]
    fixed: |
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: web
      rules:
        - apiGroups: [""]
          resources: [pods]
          verbs: [get, list]
  helm:
    file: chart/values.yaml
    flagged: |
      rules:
        - apiGroups: ["*"]
          resources: ["*"]
          verbs: ["*"]
    fixed: |
      rules:
        - apiGroups: [""]
          resources: [pods]
          verbs: [get, list]
    beside:
      chart/Chart.yaml: |
        name: web
      chart/templates/web.yaml: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata:
          name: web
        rules:
          {{- toYaml .Values.rules | nindent 2 }}

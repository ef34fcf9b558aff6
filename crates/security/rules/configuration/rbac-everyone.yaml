id: rbac-everyone
title: Role is bound to everyone
severity: high
cwe: 284
reason: >-
  `system:anonymous` and `system:unauthenticated` are anyone who can reach the API server. `system:authenticated` is
  every pod and user, and on some managed clusters anyone with an account at the provider.
fix: >-
  Bind the role to the service account or the group that needs it.
configuration:
  - format: kubernetes
    at: subjects.name
    when:
      equals: [system:anonymous, system:unauthenticated, system:authenticated]
      all: [{ path: $.roleRef.name, equals: [cluster-admin, admin, edit, view] }]
    detail: it gives {$.roleRef.name} to {.}
  - format: kubernetes
    at: subjects.name
    when: { equals: [system:anonymous, system:unauthenticated] }
    severity: medium
    detail: it gives {$.roleRef.name} to {.}
examples:
  kubernetes:
    file: deploy/web.yaml
    flagged: |
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: web
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: edit
      subjects:
        - kind: Group
          name: system:unauthenticated
    fixed: |
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: web
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: edit
      subjects:
        - kind: Group
          name: shop-developers
  helm:
    file: chart/values.yaml
    flagged: |
      group: system:authenticated
    fixed: |
      group: shop-developers
    beside:
      chart/Chart.yaml: |
        name: web
      chart/templates/web.yaml: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata:
          name: web
        roleRef:
          apiGroup: rbac.authorization.k8s.io
          kind: ClusterRole
          name: edit
        subjects:
          - kind: Group
            name: {{ .Values.group | quote }}

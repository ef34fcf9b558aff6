id: cluster-admin-binding
title: Binding to cluster-admin
severity: high
cwe: 269
reason: >-
  `cluster-admin` may do anything. Bound to a service account, it gives the cluster to whoever breaks into one of that
  account's pods.
fix: >-
  Bind a role that has only the verbs and resources that are needed.
configuration:
  - format: kubernetes
    at: roleRef.name
    when:
      equals: cluster-admin
      all:
        - { path: $.kind, equals: ClusterRoleBinding }
        - any:
            - { path: $.subjects.kind, equals: ServiceAccount }
            - { path: $.subjects.name, matches: '^system:serviceaccount' }
    detail: it makes {$.subjects.name} an administrator of the cluster
  - format: kubernetes
    at: roleRef.name
    when: { equals: cluster-admin }
    severity: medium
    detail: it gives cluster-admin to {$.subjects.name}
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
        name: cluster-admin
      subjects:
        - kind: ServiceAccount
          name: web
          namespace: shop
    fixed: |
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: web
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: view
      subjects:
        - kind: ServiceAccount
          name: web
          namespace: shop
  helm:
    file: chart/values.yaml
    flagged: |
      role: ""
    fixed: |
      role: view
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
          name: {{ .Values.role | default "cluster-admin" }}
        subjects:
          - kind: ServiceAccount
            name: web
            namespace: shop

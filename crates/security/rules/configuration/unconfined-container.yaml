id: unconfined-container
title: Container's confinement is switched off
severity: medium
cwe: 693
reason: >-
  Seccomp, AppArmor and SELinux keep a container from the kernel's rarely used parts, which is where most escapes are
  found.
fix: >-
  Use the runtime's default profile, or a profile of your own that allows the calls that are needed.
configuration:
  - format: kubernetes
    at: '**.securityContext.seccompProfile|appArmorProfile.type'
    when: { equals: Unconfined }
    detail: a profile is unconfined
  - format: kubernetes
    at: '**.securityContext.procMount'
    when: { equals: Unmasked }
    detail: /proc is unmasked
  - format: compose
    at: services.*.security_opt
    when: { matches: '^((seccomp|apparmor|systempaths)[:=]unconfined|label[:=]disable)$' }
    detail: it has {.}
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
              seccompProfile:
                type: Unconfined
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
              seccompProfile:
                type: RuntimeDefault
  helm:
    file: chart/values.yaml
    flagged: |
      securityContext:
        seccompProfile:
          type: Unconfined
    fixed: |
      securityContext:
        seccompProfile:
          type: RuntimeDefault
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
          security_opt: [seccomp=unconfined]
    fixed: |
      services:
        web:
          image: shop/web:1.4.2
          security_opt: [no-new-privileges=true]

{{- range $role := list "server" "worker" }}
{{- $own := get $.Values $role }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ $role }}
spec:
  replicas: {{ $own.replicas }}
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: callweave
      app.kubernetes.io/instance: {{ $.Release.Name | quote }}
      app.kubernetes.io/component: {{ $role }}
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      # A Service named callweave-server would set variables that start with CALLWEAVE_.
      enableServiceLinks: false
      imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: callweave
          image: "{{ required "set image.repository" $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}"
          args:
            - serve
            - --bind=0.0.0.0:7313
            {{- if eq $role "server" }}
            - --workers=0
            - --rate-limit={{ int $own.rateLimit }}
            {{- else }}
            - --only-work
            {{- end }}
          envFrom:
            - secretRef:
                name: {{ $.Values.secret | quote }}
          env:
            - name: CALLWEAVE_STORE
              value: {{ required "set store to s3://BUCKET" $.Values.store | quote }}
            - name: CALLWEAVE_CACHE_GB
              value: {{ $.Values.cacheGigabytes | quote }}
            {{- with $.Values.ingress.host }}
            - name: CALLWEAVE_URL
              value: "https://{{ . }}"
            {{- end }}
            {{- range $name, $value := $.Values.env }}
            - name: {{ $name | quote }}
              value: {{ $value | quote }}
            {{- end }}
          ports:
            - name: http
              containerPort: 7313
          # The port opens once the database's format is up to date.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{ toJson $own.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: scratch, mountPath: /cache, subPath: cache }
            - { name: scratch, mountPath: /data, subPath: data }
            - { name: scratch, mountPath: /tmp, subPath: tmp }
      volumes:
        - name: scratch
          emptyDir: {}
{{- end }}

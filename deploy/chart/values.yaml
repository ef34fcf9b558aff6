image:
  # Where you pushed the image that the Dockerfile builds.
  repository: ""
  # By default, the chart's appVersion.
  tag: ""
  pullSecrets: []

# The name of a Secret whose keys become variables. It needs CALLWEAVE_DATABASE, CALLWEAVE_SECRET, AWS_ACCESS_KEY_ID and
# AWS_SECRET_ACCESS_KEY, and may have CALLWEAVE_TOKEN and CALLWEAVE_OIDC_CLIENT_SECRET.
secret: callweave

# s3://BUCKET[/PREFIX]
store: ""

# Other variables, such as AWS_ENDPOINT_URL or CALLWEAVE_PRIVATE_HOSTS.
env: {}

# Each pod's cache of snapshots or clones.
cacheGigabytes: 10

server:
  replicas: 2
  # Behind an ingress all requests come from a few addresses, so the ingress should limit each client.
  rateLimit: 2000
  resources:
    requests: { cpu: "1", memory: 2Gi }
    limits: { memory: 4Gi }

worker:
  replicas: 2
  resources:
    requests: { cpu: "2", memory: 1Gi }
    limits: { memory: 4Gi }

ingress:
  # No Ingress is made without it.
  host: ""
  className: ""
  tlsSecret: ""
  annotations: {}

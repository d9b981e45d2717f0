# Required. Batchyard's image, with its tag or digest, such as registry.example/batchyard:1.1.0.
image: ""
imagePullPolicy: IfNotPresent
# For the replicas only. Jobs with reusePods, files, outputs or upstream pull the same image,
# so list these Secrets in each component's podTemplate too.
imagePullSecrets: []

# Required. Batchyard's configuration: a file's text (--set-file config=batchyard.yaml), or its keys written here.
# It must have `auth`. The chart adds `url` if it is missing. A change applies without a restart.
config:

database:
  # Required. An existing Secret that holds the Postgres URL, under `key`.
  secretName: ""
  key: url
  # A key that holds the password, which the URL can then leave out. It is mounted as a file, so a new password needs no restart.
  passwordKey: ""
  # The Secret that has passwordKey, if it is not secretName.
  passwordSecretName: ""
  # A Postgres schema for Batchyard's tables, created if it is missing. Empty uses the connection's default.
  schema: ""

tls:
  # An existing kubernetes.io/tls Secret. It makes the main port HTTPS; scheduler ports stay plain HTTP.
  secretName: ""

# Before an upgrade, a pod checks the new configuration with the new image. A bad one fails the upgrade and changes nothing.
configCheck:
  enabled: true

# Other clusters' kubeconfigs are files in /etc/batchyard/kubeconfigs: one for each key of the Secret NAME-kubeconfigs,
# where NAME is the Deployment's. Making or changing that Secret needs no restart.
# List any further Secrets to mount in that folder. Changing this list restarts the replicas.
extraKubeconfigSecrets: []
#  - {name: east-kubeconfig, items: [{key: value, path: east}]}

rbac:
  # Whether the Roles may read Kueue's Workloads.
  # If unset, they may when Kueue is installed or the configuration has one of its labels.
  kueue:

# Names the Deployment, its Service and the rest. Default: the release's name, with "-batchyard" if it lacks that word.
fullnameOverride: ""
replicas: 2
# How long a stopping replica goes on accepting connections, while proxies learn that it is leaving.
preStopSeconds: 5

# The main Service. Each component with a schedulerPort also gets a ClusterIP Service under its own name.
service:
  type: ClusterIP
  port: 8080
  annotations: {}

# Serves the API and the console, but not /metrics, which needs no token.
ingress:
  enabled: false
  className: ""
  # Required with enabled.
  host: ""
  # An existing kubernetes.io/tls Secret for the host.
  tlsSecretName: ""
  # These override the chart's annotations, which let long waits and large files through ingress-nginx.
  # docs/clouds.md has the settings for other controllers.
  annotations: {}

# For the Prometheus Operator, whose CRDs must be installed.
serviceMonitor:
  enabled: false
  # The labels by which your Prometheus selects its ServiceMonitors.
  labels: {}
  # How often to scrape. Empty uses Prometheus' default.
  interval: ""
  # With tls.secretName, Prometheus trusts that Secret's ca.crt. A tlsConfig here replaces that.
  tlsConfig: {}

# The replicas' own account, which jobs do not use. Annotate it to reach a bucket by workload identity.
serviceAccount:
  annotations: {}

# Limits who can connect. Job pods, also in the other namespaces under `clusters`, can always reach the main port.
# Each list holds NetworkPolicy peers. It does not limit what the replicas call, such as Postgres or an OIDC issuer.
networkPolicy:
  enabled: false
  # Who may reach the main port. Add your ingress controller and Prometheus.
  from:
    - podSelector: {}
  # Who may reach the scheduler ports, by component. The port of a component that is not listed is closed to all.
  schedulerPorts: {}
  #   compute: [{podSelector: {matchLabels: {app: web}}}]

# The limit leaves room for the request bodies that the server admits at once. GOMEMLIMIT is set to 95% of it.
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}

podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

# Variables for the replicas: flags, as BATCHYARD_<FLAG>, and secrets that the configuration names, such as a secretEnv.
extraEnv: []
# Whole Secrets as variables, such as the credentials for the configuration's files.url. Jobs get none of them.
extraEnvFrom: []
#  - secretRef: {name: batchyard-bucket}
# Files for the replicas, such as a database CA or an issuer's clientSecretFile.
# Mount them without a subPath, or the kubelet never updates them.
extraVolumes: []
#  - {name: oidc, secret: {secretName: batchyard-oidc}}
extraVolumeMounts: []
#  - {name: oidc, mountPath: /etc/batchyard/oidc, readOnly: true}

# Azure's workload identity needs azure.workload.identity/use: "true" here.
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}

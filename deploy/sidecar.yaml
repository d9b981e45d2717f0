# Batchyard as a sidecar: the application calls http://localhost:8080, and nothing else can.
# Set the three images, and create the Secret batchyard-database with the key url. See docs/deploying.md.
apiVersion: v1
kind: ServiceAccount
metadata: {name: app}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: app-batchyard}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get, list, watch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
  - {apiGroups: [""], resources: [secrets, services], verbs: [create, get, list, delete]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]} # a Role reaches only its own
  # With Kueue, add: {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: app-batchyard}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: app-batchyard}
subjects: [{kind: ServiceAccount, name: app}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: app-batchyard}
data:
  batchyard.yaml: |
    components:
      - name: compute
        image: registry.example/compute:1.4
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: 1 # more is fine: they share the database, and one at a time runs the jobs
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      serviceAccountName: app
      automountServiceAccountToken: false # only the sidecar gets the Role
      enableServiceLinks: false
      containers:
        - name: app
          image: registry.example/app:1
          env: [{name: BATCHYARD_URL, value: "http://localhost:8080"}]
      initContainers:
        - name: batchyard
          image: &batchyard-image registry.example/batchyard:1.1.0
          restartPolicy: Always # a sidecar: it starts before the application and stops after it
          args: [serve, --config, /etc/batchyard/batchyard.yaml, --listen, "127.0.0.1:8080"]
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: batchyard-database, key: url}
            # For reusePods, whose pods must also be able to reach this container. See docs/deploying.md.
            - name: BATCHYARD_RUNNER_IMAGE
              value: *batchyard-image
          startupProbe: # the kubelet's own HTTP probes cannot reach loopback
            exec:
              command: [batchyard, list, --server, "http://127.0.0.1:8080"]
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 300
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: batchyard-config, mountPath: /etc/batchyard, readOnly: true}
            - {name: batchyard-credentials, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
      volumes:
        - name: batchyard-config
          configMap: {name: app-batchyard}
        - name: batchyard-credentials
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap:
                  name: kube-root-ca.crt
                  items: [{key: ca.crt, path: ca.crt}]
              - downwardAPI:
                  items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]

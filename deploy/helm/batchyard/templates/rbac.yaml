apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "batchyard.metadata" . | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "batchyard.metadata" . | nindent 2 }}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get, list, watch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
  - {apiGroups: [""], resources: [secrets, services], verbs: [create, get, list, delete]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]} # a Role reaches only its own
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "batchyard.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "batchyard.name" . | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ include "batchyard.name" . | quote }}
    namespace: {{ .Release.Namespace | quote }}

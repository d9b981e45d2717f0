apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "batchyard.metadata" . | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- /* Whoever installs a Role must hold its rights, and a namespace's admin holds none in Kueue's group. So that rule is not always there. */}}
{{- $kueue := (.Values.rbac).kueue }}
{{- if kindIs "invalid" $kueue }}
  {{- $isInstalled := or (.Capabilities.APIVersions.Has "kueue.x-k8s.io/v1beta1") (.Capabilities.APIVersions.Has "kueue.x-k8s.io/v1beta2") }}
  {{- $kueue = or $isInstalled (contains "kueue.x-k8s.io/" (include "batchyard.config" .)) }}
{{- end }}
{{- $otherNamespaces := include "batchyard.otherNamespaces" . | fromJson | keys | sortAlpha }}
{{- range $namespace := prepend $otherNamespaces .Release.Namespace }}
{{- $name := include "batchyard.name" $ }}
{{- if ne $namespace $.Release.Namespace }}
  {{- /* Two releases with the same name may run jobs in one namespace. NAMESPACE:NAME keeps their Roles apart, as neither part can hold a colon. */}}
  {{- $name = printf "%s:%s" $.Release.Namespace $name }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ quote $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "batchyard.labels" $ | nindent 4 }}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get, list, watch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
  - {apiGroups: [""], resources: [secrets, services], verbs: [create, get, list, delete]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]} # a Role reaches only its own
  {{- if $kueue }}
  - {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [list, watch]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ quote $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "batchyard.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ quote $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "batchyard.name" $ | quote }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}

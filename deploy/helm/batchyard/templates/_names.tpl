{{- define "batchyard.name" -}}
{{- $fromRelease := ternary .Release.Name (printf "%s-batchyard" .Release.Name) (contains "batchyard" .Release.Name) -}}
{{- .Values.fullnameOverride | default $fromRelease | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "batchyard.selector" -}}
app.kubernetes.io/name: batchyard
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "batchyard.labels" -}}
{{ include "batchyard.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "batchyard.metadata" -}}
name: {{ include "batchyard.name" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "batchyard.labels" . | nindent 2 }}
{{- end -}}

{{- define "batchyard.mainPort" -}}8080{{- end -}}

{{- define "batchyard.scheme" -}}
{{ if .Values.tls.secretName }}https{{ else }}http{{ end }}
{{- end -}}

{{- define "batchyard.url" -}}
{{ include "batchyard.scheme" . }}://{{ include "batchyard.name" . }}.{{ .Release.Namespace }}.svc:{{ .Values.service.port }}
{{- end -}}

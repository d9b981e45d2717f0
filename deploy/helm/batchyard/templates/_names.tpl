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

{{/* Labels or annotations as JSON. Their values must be text, and --set makes a boolean of `true` and a number of `60`. */}}
{{- define "batchyard.asText" -}}
{{- $texts := dict -}}
{{- range $key, $value := . }}{{ $_ := set $texts $key (toString $value) }}{{ end -}}
{{- toJson $texts -}}
{{- end -}}

{{- define "batchyard.image" -}}
{{ required "image is required: add --set image=registry.example/batchyard:1.1.0, with your own registry" .Values.image }}
{{- end -}}

{{- define "batchyard.mainPort" -}}8080{{- end -}}

{{- define "batchyard.scheme" -}}
{{ if .Values.tls.secretName }}https{{ else }}http{{ end }}
{{- end -}}

{{/* The main Service's name, in the form that works from every namespace. */}}
{{- define "batchyard.host" -}}
{{ include "batchyard.name" . }}.{{ .Release.Namespace }}.svc
{{- end -}}

{{- define "batchyard.url" -}}
{{ include "batchyard.scheme" . }}://{{ include "batchyard.host" . }}:{{ .Values.service.port }}
{{- end -}}

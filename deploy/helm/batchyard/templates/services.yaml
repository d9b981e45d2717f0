apiVersion: v1
kind: Service
metadata:
  {{- include "batchyard.metadata" . | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "batchyard.selector" . | nindent 4 }}
  ports:
    - {name: {{ include "batchyard.scheme" . }}, port: {{ .Values.service.port }}, targetPort: http}
{{- range $name, $component := include "batchyard.schedulerPorts" . | fromJson }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ quote $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "batchyard.labels" $ | nindent 4 }}
spec:
  selector:
    {{- include "batchyard.selector" $ | nindent 4 }}
  ports:
    - {name: scheduler, port: {{ $component.port }}, targetPort: {{ $component.listen }}}
{{- end }}

{{- /* With --reuse-values, a release of 1.0.0 has no configCheck at all, which counts as enabled. */ -}}
{{- if dig "enabled" true (.Values.configCheck | default dict) }}
{{- $_ := include "batchyard.checkDroppedNamespaces" . }}
{{- $name := printf "%s-config-check" (include "batchyard.name" . | trunc 50 | trimSuffix "-") }}
{{- /* With the replicas' name label, the Services and the disruption budget would take this pod for one of them. */}}
{{- $labels := set (include "batchyard.labels" . | fromYaml) "app.kubernetes.io/name" "batchyard-config-check" }}
# The release's own ConfigMap still holds the old configuration while hooks run.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ quote $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data:
  batchyard.yaml: |2
    {{- include "batchyard.configFile" . | nindent 4 }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ quote $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  # A failed check stays for an hour, because Helm before 3.18 does not print its log.
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      # A service mesh's sidecar would keep the pod from ending.
      labels: {{ merge (dict "sidecar.istio.io/inject" "false") $labels (include "batchyard.asText" .Values.podLabels | fromJson) | toJson }}
      annotations: {linkerd.io/inject: disabled}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {{ toJson .Values.podSecurityContext }}
      {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      {{- /* The replicas' anti-affinity could leave this pod no node. */}}
      {{- with (.Values.affinity).nodeAffinity }}
      affinity: {nodeAffinity: {{ toJson . }}}
      {{- end }}
      containers:
        - name: check
          image: {{ include "batchyard.image" . | quote }}
          imagePullPolicy: {{ .Values.imagePullPolicy }}
          workingDir: /etc/batchyard/config
          args: [config, check, batchyard.yaml]
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{ toJson .Values.resources }}
          securityContext: {{ toJson .Values.securityContext }}
          volumeMounts:
            - {name: config, mountPath: /etc/batchyard/config, readOnly: true}
      volumes:
        - name: config
          configMap: {name: {{ quote $name }}}
{{- end }}

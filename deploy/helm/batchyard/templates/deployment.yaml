{{- /* Nothing here may depend on .Values.config: a change of configuration must not restart the pods. */ -}}
{{- $scheme := include "batchyard.scheme" . | upper -}}
{{- if and .Values.database.passwordSecretName (not .Values.database.passwordKey) -}}
{{- fail "database.passwordSecretName needs database.passwordKey: the key in that Secret that holds the password" -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "batchyard.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "batchyard.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (include "batchyard.labels" . | fromYaml) (include "batchyard.asText" .Values.podLabels | fromJson) | toJson }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "batchyard.name" . | quote }}
      # Service links would add variables named BATCHYARD_*, which are read as flags.
      enableServiceLinks: false
      # The server gives requests in flight 20 seconds.
      terminationGracePeriodSeconds: {{ add .Values.preStopSeconds 30 }}
      securityContext: {{ toJson .Values.podSecurityContext }}
      {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "batchyard.selector" . | nindent 14 }}
      containers:
        - name: batchyard
          image: {{ include "batchyard.image" . | quote }}
          imagePullPolicy: {{ .Values.imagePullPolicy }}
          args:
            - serve
            - --config=/etc/batchyard/config/batchyard.yaml
            - --listen=:{{ include "batchyard.mainPort" . }}
            - --namespace={{ .Release.Namespace }}
            {{- if .Values.database.passwordKey }}
            - --database-password-file=/etc/batchyard/database-password/password
            {{- end }}
            {{- with .Values.database.schema }}
            - {{ printf "--database-schema=%s" . | quote }}
            {{- end }}
            {{- if .Values.tls.secretName }}
            - --tls-cert-file=/etc/batchyard/tls/tls.crt
            - --tls-key-file=/etc/batchyard/tls/tls.key
            {{- end }}
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: {{ required "database.secretName is required: it names a Secret that holds the Postgres URL" .Values.database.secretName | quote }}
                  key: {{ .Values.database.key | quote }}
            # Shared pods and jobs with files copy their runner from this image, unless the configuration has runner.image.
            - {name: BATCHYARD_RUNNER_IMAGE, value: {{ .Values.image | quote }}}
            {{- if dig "limits" "memory" "" .Values.resources }}
            # The limit in MiB, read as MB, is 95% of it. So Go collects garbage before the kernel kills the process.
            - name: MEMORY_LIMIT_MIB
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: 1Mi}
            - {name: GOMEMLIMIT, value: "$(MEMORY_LIMIT_MIB)000000"}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          {{- with .Values.extraEnvFrom }}
          envFrom: {{ toJson . }}
          {{- end }}
          ports:
            - {name: http, containerPort: {{ include "batchyard.mainPort" . }}}
          # The port opens only once the schema is migrated, so allow ten minutes for that.
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 600
          # Liveness leaves Postgres out: a restart would not end an outage.
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: {{ .Values.preStopSeconds }}}
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{ toJson .Values.resources }}
          securityContext: {{ toJson .Values.securityContext }}
          volumeMounts:
            - {name: config, mountPath: /etc/batchyard/config, readOnly: true}
            # With a subPath, the kubelet would never update these files.
            - {name: batchyard-kubeconfigs, mountPath: {{ include "batchyard.kubeconfigFolder" . }}, readOnly: true}
            {{- if .Values.database.passwordKey }}
            - {name: batchyard-database-password, mountPath: /etc/batchyard/database-password, readOnly: true}
            {{- end }}
            {{- if .Values.tls.secretName }}
            - {name: tls, mountPath: /etc/batchyard/tls, readOnly: true}
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ include "batchyard.name" . | quote }}}
        # These Secrets are optional, because one cluster's missing credentials must not keep a replica from starting.
        - name: batchyard-kubeconfigs
          projected:
            sources:
              - secret: {name: {{ include "batchyard.kubeconfigSecret" . | quote }}, optional: true}
              {{- range .Values.extraKubeconfigSecrets }}
              - secret: {{ merge (dict "optional" true) . | toJson }}
              {{- end }}
        {{- if .Values.database.passwordKey }}
        - name: batchyard-database-password
          secret:
            secretName: {{ .Values.database.passwordSecretName | default .Values.database.secretName | quote }}
            items: [{key: {{ .Values.database.passwordKey | quote }}, path: password}]
        {{- end }}
        {{- with .Values.tls.secretName }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}

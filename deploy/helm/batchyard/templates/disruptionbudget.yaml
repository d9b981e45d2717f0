apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "batchyard.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  # No replica is ready while Postgres is down, and that must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "batchyard.selector" . | nindent 6 }}

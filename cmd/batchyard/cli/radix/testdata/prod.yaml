defaultComponent: compute
components:
  - name: compute
    image: registry.example/surveys/compute:1.10
    allowedImages:
      - '*'
    schedulerPort: 8000
    openSchedulerPort: true
    payload:
      path: /compute/args
    ports:
      - name: http
        port: 3000
    backoffLimit: 0
    failurePolicy:
      rules:
        - action: FailJob
          onExitCodes:
            operator: In
            values:
              - 42
    resources:
      limits:
        memory: 2Gi
      requests:
        memory: 2Gi
    runtime:
      architecture: amd64
    startTimeoutSeconds: 0
    timeLimitSeconds: 600
    variables:
      COUNTRY: "NO"
      LEVEL: warn
      RADIX_APP: surveys
      RADIX_ENVIRONMENT: prod
      THREADS: "4"
    batchStatusRules:
      - condition: Any
        operator: In
        jobStatuses:
          - Failed
        batchStatus: Failed
    notifications:
      webhook: http://api:8080/batches
    jobLabels:
      radix-app: surveys
    podTemplate:
      metadata:
        labels:
          azure.workload.identity/use: "true"
      spec:
        volumes:
          - name: vault-shared-keys
            csi:
              driver: secrets-store.csi.k8s.io
              readOnly: true
              volumeAttributes:
                secretProviderClass: compute-shared-keys
          - name: scratch-dir
            emptyDir:
              sizeLimit: 100M
          - name: surveys
            persistentVolumeClaim:
              claimName: compute-surveys
        containers:
          - name: compute
            env:
              - name: DB_PASSWORD
                valueFrom:
                  secretKeyRef:
                    name: compute-secrets
                    key: DB_PASSWORD
              - name: STORAGE_KEY
                valueFrom:
                  secretKeyRef:
                    name: compute-shared-keys
                    key: STORAGE_KEY
            volumeMounts:
              - name: vault-shared-keys
                readOnly: true
                mountPath: /mnt/azure-key-vault/shared-keys
              - name: scratch-dir
                mountPath: /tmp
              - name: surveys
                mountPath: /data
            securityContext:
              readOnlyRootFilesystem: true
        serviceAccountName: compute-sa
        securityContext:
          runAsNonRoot: true
        imagePullSecrets:
          - name: private-image-hubs
  - name: train
    image: registry.example/train:7
    allowedImages:
      - '*'
    schedulerPort: 8000
    listenPort: 8001
    openSchedulerPort: true
    node:
      gpu: nvidia-v100, -nvidia-k80
      gpuCount: "2"
    runtime:
      architecture: amd64
    startTimeoutSeconds: 0
    variables:
      RADIX_APP: surveys
      RADIX_ENVIRONMENT: prod
    jobLabels:
      radix-app: surveys
    podTemplate:
      spec:
        containers:
          - name: train
        securityContext:
          runAsNonRoot: true
        imagePullSecrets:
          - name: private-image-hubs
  - name: nightly
    image: registry.example/surveys/nightly:3
    allowedImages:
      - '*'
    runtime:
      architecture: arm64
    startTimeoutSeconds: 0
    variables:
      RADIX_APP: surveys
      RADIX_ENVIRONMENT: prod
    cron:
      schedules:
        - 0 3 * * *
      timeZone: Europe/Oslo
      concurrency: Forbid
    jobLabels:
      radix-app: surveys
    podTemplate:
      spec:
        containers:
          - name: nightly
        securityContext:
          runAsNonRoot: true
        imagePullSecrets:
          - name: private-image-hubs

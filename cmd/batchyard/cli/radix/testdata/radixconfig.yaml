apiVersion: radix.equinor.com/v1
kind: RadixApplication
metadata:
  name: Surveys
spec:
  environments:
    - name: dev
      build:
        from: main
    - name: prod
      egress:
        allowRadix: true
  privateImageHubs:
    registry.example:
      username: puller
  components:
    - name: api
      src: api
      publicPort: http
  jobs:
    - name: compute
      image: registry.example/surveys/compute:{imageTagName}
      imageTagName: latest
      SchedulerPort: 8000
      payload:
        path: /compute/args
      ports:
        - name: http
          port: 3000
      secrets:
        - DB_PASSWORD
      variables:
        THREADS: 4
        COUNTRY: NO
        LEVEL: debug
      resources:
        requests:
          memory: 256Mi
          cpu: 1
        limits:
          cpu: 2
      timelimitseconds: 600
      backoffLimit: 2
      failurePolicy:
        rules:
          - action: FailJob
            onExitCodes:
              operator: In
              values: [42]
      batchStatusRules:
        - condition: Any
          operator: In
          jobStatuses: [Failed]
          batchStatus: Failed
      notifications:
        webhook: http://api:8080/batches
      readOnlyFileSystem: true
      volumeMounts:
        - name: Scratch_Dir
          path: /tmp
          emptyDir:
            sizeLimit: 100M
        - name: surveys
          path: /data
          blobfuse2:
            container: surveys-dev
            uid: 1000
      secretRefs:
        azureKeyVaults:
          - name: shared-keys
            useAzureIdentity: true
            items:
              - name: storage-key
                envVar: STORAGE_KEY
      environmentConfig:
        - environment: prod
          imageTagName: 1.10
          backoffLimit: 0
          monitoring: true
          variables:
            LEVEL: warn
          resources:
            requests:
              Memory: 2Gi
          identity:
            azure:
              clientId: 00000000-0000-0000-0000-000000000001
          volumeMounts:
            - name: surveys
              blobFuse2:
                container: surveys-prod
                accessMode: ReadWriteMany
          secretRefs:
            azureKeyVaults:
              - name: shared-keys
                items:
                  - name: signing-cert
                    type: cert
    - name: train
      src: train
      dockerfileName: gpu.Dockerfile
      schedulerPort: 8000
      replicas: 2
      node:
        gpu: nvidia-v100, -nvidia-k80
        gpuCount: 2
    - name: nightly
      image: registry.example/surveys/nightly:3
      runtime:
        architecture: arm64
      cron:
        schedules: ["0 3 * * *"]
        timeZone: Europe/Oslo
        concurrency: Forbid
      environmentConfig:
        - environment: dev
          enabled: false

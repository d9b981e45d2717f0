x-shared: &shared
  backoffLimit: 2
  schedulerPort: 8000

defaultComponent: compute
components:
  - <<: *shared
    name: compute
    image: registry.example/compute:1.4
    payload:
      path: /input
    ports:
      - name: http
        port: 9000
    variables:
      VERSION: 1.10
      COUNTRY: NO
      ZIP: 0150
      EMPTY:
    resources:
      requests: {cpu: 500m, memory: 1Gi}
      limits: {cpu: 2}
    maxParallel: 200
    allowedImages: ["registry.example/*"]
    forbidOverrides: [command, runAsUser]
    maxResources: {cpu: 8, memory: 16Gi}
    maxTimeLimitSeconds: 86400
    podSecurity: restricted
    jobLabels: {team: Geo}
    restartPolicy: {when: OnFailure, memoryFactor: 1.5}
    batchStatusRules:
      - {condition: Any, operator: In, jobStatuses: [Failed], batchStatus: Failed}
    notifications:
      webhook: http://api:8080/batches
      secretFile: webhook.secret
    podTemplate:
      metadata:
        annotations: {example.com/owner: Bjørn's café}
      spec:
        volumes:
          - name: keys
            secret: {secretName: keys, defaultMode: 0440}
          - name: scratch
            emptyDir: {sizeLimit: 1Gi}
        containers:
          - name: compute
            volumeMounts:
              - {name: keys, mountPath: /keys}
            readinessProbe:
              httpGet: {port: 9000}
          - name: proxy
            image: registry.example/proxy:2
  - <<: *shared
    name: etl
    image: registry.example/etl:3
    backoffLimit: 0
    listenPort: 8001
    cron:
      schedules: ["30 2 * * *", "@every 90m"]
      timeZone: Europe/Oslo
      concurrency: Forbid
maxParallel: 2000
url: http://batchyard:8080/
retention:
  finishedFor: 7d
logs:
  tailBytes: 0
cluster:
  nodeLabels: {nodeType: example.com/pool}
rateLimit: {perSecond: 50}
cors:
  allowedOrigins: [https://app.example]
auth:
  tokens:
    - name: ci
      sha256: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
      role: submitter
      components: [compute]
  oidc:
    - issuer: https://id.example
      audience: batchyard
      roles:
        - {claim: groups, value: operators, role: admin}

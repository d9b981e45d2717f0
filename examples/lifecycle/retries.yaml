# A restart policy retries the flaky job. The other exits with a code that a FailJob rule makes final.
defaultRadixJobComponentConfig:
  restartPolicy: {when: OnFailure, maxRestarts: 3, backoffSeconds: 1}
  failurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {operator: In, values: [65]}}
jobScheduleDescriptions:
  - jobId: flaky
    command: [sh, -c, 'test "$BATCHYARD_ATTEMPT" -ge 2']
  - jobId: bad-input
    command: [sh, -c, exit 65]

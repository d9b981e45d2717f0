# One failure is tolerated. The second stops the rest of the batch.
tolerateFailures: 1
maxParallel: 2
jobScheduleDescriptions:
  - {jobId: first, command: ["false"]}
  - {jobId: second, command: ["false"]}
  - {jobId: long, command: [sh, -c, "trap 'exit 143' TERM; sleep 600 & wait"]}

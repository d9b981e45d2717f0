#!/bin/sh
# Waits for two of three mirrors, and stops the slow one.
set -eu
. "$(dirname "$0")/api.sh"

run=mirrors-$(date +%s)-$$
batch=$(submit <<END
labels: {run: $run}
jobScheduleDescriptions:
  - {jobId: near, command: ["true"]}
  - {jobId: far, command: [sleep, 1]}
  - {jobId: slow, command: [sh, -c, "trap 'exit 143' TERM; sleep 600 & wait"]}
END
)
await "selector=run=$run&minSucceeded=2"

api "/batches/$batch/stop" -X POST >/dev/null
await "batch=$batch" # all three can no longer succeed
show "$batch"

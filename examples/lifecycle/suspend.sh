#!/bin/sh
# Submits a batch on hold, and lets it go.
set -eu
. "$(dirname "$0")/api.sh"

batch=$(submit <<'END'
suspend: true
count: 2
jobScheduleDescriptions: [{command: [echo, hello]}]
END
)
show "$batch"

api "/batches/$batch/resume" -X POST >/dev/null
await "batch=$batch"
show "$batch"

#!/bin/sh
# Scales a live batch down, and up again.
set -eu
. "$(dirname "$0")/api.sh"

batch=$(submit <<'END'
suspend: true
count: 1000
maxParallel: 1
jobScheduleDescriptions: [{command: [echo, hello]}]
END
)
show "$batch"

api "/batches/$batch" -X PATCH -d 'count: 1' >/dev/null
api "/batches/$batch/resume" -X POST >/dev/null
await "batch=$batch"
show "$batch"

api "/batches/$batch" -X PATCH -d '{"count": 3, "maxParallel": 2}' >/dev/null
await "batch=$batch"
show "$batch"

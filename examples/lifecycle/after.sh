#!/bin/sh
# Runs one batch after another. The first fails, and a restart with a fix lets both succeed.
set -eu
. "$(dirname "$0")/api.sh"

load=$(echo 'jobScheduleDescriptions: [{command: ["false"]}]' | submit)
publish=$(submit <<END
after: [$load]
jobScheduleDescriptions: [{command: [echo, published]}]
END
)
await "batch=$publish"
api "/batches/$publish?jobs=false" | field reason

api "/batches/$load/restart?phase=Failed" -d 'command: [echo, loaded]' >/dev/null
await "batch=$publish"

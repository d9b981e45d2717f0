# 3,000 jobs that each take a few milliseconds. With a pod for each, that would be a quarter of an hour on most clusters.
batchId: squares
reusePods: true
maxParallel: 8
count: 3000
command: [sh, -c]
args:
  - |
    n=$BATCHYARD_JOB_INDEX
    echo "{\"result\": {\"square\": $((n * n))}}" >"$BATCHYARD_REPORT_FILE"

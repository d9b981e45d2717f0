# Five jobs that take turns with two descriptions, three at a time.
count: 5
maxParallel: 3
defaultRadixJobComponentConfig:
  command:
    - sh
    - -c
    - |
      region=$(cat "$BATCHYARD_PAYLOAD_FILE")
      echo "{\"result\": \"$region-$BATCHYARD_JOB_INDEX\"}" >"$BATCHYARD_REPORT_FILE"
jobScheduleDescriptions:
  - payload: north
  - payload: south

# Fan-out and fan-in: one job splits the numbers 1 to 300, three sum a part each, and one adds the sums.
# The jobs meet in this machine's /tmp. In a cluster, set SHARED to a volume from the component's podTemplate.
defaultRadixJobComponentConfig:
  variables: {SHARED: /tmp}
  command:
    - sh
    - -ec
    - |
      cd "$SHARED/$BATCHYARD_BATCH_NAME"
      awk '{ sum += $1 } END { print sum }' "$BATCHYARD_JOB_ID" >"$BATCHYARD_JOB_ID.sum"
jobScheduleDescriptions:
  - jobId: split
    command:
      - sh
      - -ec
      - |
        mkdir -p "$SHARED/$BATCHYARD_BATCH_NAME"
        seq 300 | split -l 100 - "$SHARED/$BATCHYARD_BATCH_NAME/part-"
  - {jobId: part-aa, dependsOn: [split]}
  - {jobId: part-ab, dependsOn: [split]}
  - {jobId: part-ac, dependsOn: [split]}
  - jobId: total
    dependsOn: [part-aa, part-ab, part-ac]
    command:
      - sh
      - -ec
      - |
        awk '{ sum += $1 } END { printf "{\"result\": %d}", sum }' "$SHARED/$BATCHYARD_BATCH_NAME"/*.sum >"$BATCHYARD_REPORT_FILE"
        rm -r "${SHARED:?}/${BATCHYARD_BATCH_NAME:?}"

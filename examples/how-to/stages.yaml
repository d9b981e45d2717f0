# Two jobs for each row. A site's second job starts as soon as its own first has succeeded.
batchId: stages
defaultRadixJobComponentConfig:
  outputs: true
jobScheduleDescriptions:
  - jobId: fetch-${row.site}
    variables: {SITE: "${row.site}"}
    command: [sh, -c, 'echo "readings from $SITE" >"$BATCHYARD_OUTPUT_DIR/raw.txt"']
  - jobId: clean-${row.site}
    dependsOn: ["fetch-${row.site}"]
    upstream: true
    command: [sh, -c, 'cat "$BATCHYARD_UPSTREAM_DIR"/*/raw.txt | tr a-z A-Z >"$BATCHYARD_OUTPUT_DIR/clean.txt"']

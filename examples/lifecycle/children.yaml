# A job that submits three children, waits for them and adds up their results.
# Its component needs allowChildJobs, which `batchyard dev` sets.
jobScheduleDescriptions:
  - jobId: parent
    payload: |
      count: 3
      jobScheduleDescriptions:
        - command: [sh, -c, 'echo "{\"result\": $((BATCHYARD_JOB_INDEX + 1))}" >"$BATCHYARD_REPORT_FILE"']
    command:
      - sh
      - -ec
      - |
        api() {
          path=$1
          shift
          curl -fsS -H "Authorization: Bearer $(cat "$BATCHYARD_TOKEN_FILE")" "$BATCHYARD_URL/api/v1$path" "$@"
        }
        # The key keeps a second attempt from submitting the children again.
        children=$(api '/batches?jobs=false' -H "Idempotency-Key: $BATCHYARD_JOB_NAME" --data-binary "@$BATCHYARD_PAYLOAD_FILE" |
          grep -o '"name":"[^"]*' | cut -d '"' -f 4)
        api "/wait?batch=$children&timeout=10m" | grep '"Satisfied"'
        api "/batches/$children/results" | grep -o '"result":[0-9]*' |
          awk -F : '{ sum += $2 } END { printf "{\"result\": %d}", sum }' >"$BATCHYARD_REPORT_FILE"

# A job that sends its progress with its own token, and leaves its result in a file.
jobScheduleDescriptions:
  - command:
      - sh
      - -ec
      - |
        for progress in 0.25 0.5 0.75 1; do
          curl -fsS -X PUT "$BATCHYARD_URL/api/v1/jobs/$BATCHYARD_JOB_NAME/report" \
            -H "Authorization: Bearer $(cat "$BATCHYARD_TOKEN_FILE")" -d "{\"progress\": $progress, \"message\": \"Reading rows\"}"
          sleep 1
        done
        echo '{"message": "Done", "metrics": {"rows": 400}, "result": {"table": "wells"}}' >"$BATCHYARD_REPORT_FILE"

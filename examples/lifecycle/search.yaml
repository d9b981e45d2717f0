# A parameter search that stops once a job reports a good enough loss.
# Instance N tries the rate N/10. The best is 0.3, so only a handful of the 50 ever run.
until: metrics.loss.min < 0.005
count: 50
maxParallel: 2
jobScheduleDescriptions:
  - command:
      - sh
      - -c
      - |
        LC_ALL=C awk -v n="$BATCHYARD_JOB_INDEX" 'BEGIN {
          rate = n / 10
          printf "{\"metrics\": {\"loss\": %.2f}, \"result\": {\"rate\": %.1f}}", (rate - 0.3) ^ 2, rate
        }' >"$BATCHYARD_REPORT_FILE"

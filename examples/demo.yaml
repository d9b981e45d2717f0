# Counts the primes in six ranges. Each job reads its range from its payload, and reports what it found.
# The fourth fails its first attempt on purpose, and the restart policy runs it again.
batchId: primes
maxParallel: 3
defaultRadixJobComponentConfig:
  restartPolicy: {when: OnFailure, backoffSeconds: 1}
  command: [sh, -c]
  args:
    - |
      if [ "$BATCHYARD_ATTEMPT" = "$FAIL_ATTEMPT" ]; then
        echo "lost my connection" >&2
        exit 1
      fi
      awk '{
        for (n = $1; n <= $2; n++) {
          for (d = 2; d * d <= n && n % d; d++);
          if (n > 1 && d * d > n) { primes++; largest = n }
        }
        printf "{\"metrics\": {\"primes\": %d}, \"result\": {\"largest\": %d}}\n", primes, largest
      }' "$BATCHYARD_PAYLOAD_FILE" | tee "$BATCHYARD_REPORT_FILE"
jobScheduleDescriptions:
  - {jobId: to-10k, payload: 1 10000}
  - {jobId: to-20k, payload: 10001 20000}
  - {jobId: to-30k, payload: 20001 30000}
  - {jobId: to-40k, payload: 30001 40000, variables: {FAIL_ATTEMPT: 1}}
  - {jobId: to-50k, payload: 40001 50000}
  - {jobId: to-60k, payload: 50001 60000}

# Each job writes 8 MiB to the volume, and reports only where it is.
batchId: frames
defaultRadixJobComponentConfig:
  command:
    - sh
    - -ec
    - |
      file=$BATCHYARD_BATCH_NAME/$BATCHYARD_JOB_INDEX.bin
      partial=/output/$file.attempt-$BATCHYARD_ATTEMPT
      mkdir -p "/output/$BATCHYARD_BATCH_NAME"
      head -c 8388608 /dev/urandom > "$partial"
      digest=$(sha256sum "$partial" | cut -d ' ' -f 1)
      # Renamed once whole, so that a stopped attempt leaves no half of a file under the real name.
      mv "$partial" "/output/$file"
      printf '{"result": {"file": "%s", "sha256": "%s"}}' "$file" "$digest" > "$BATCHYARD_REPORT_FILE"
jobScheduleDescriptions:
  - jobId: frame-1
  - jobId: frame-2

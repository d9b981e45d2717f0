# A template: batchyard submit examples/rows.yaml --each examples/rows.csv --id-column site
# Cells reach the script as variables, so that none can be taken for code.
batchId: areas
variables:
  WIDTH: ${row.width}
  DEPTH: ${row.depth}
labels:
  code: ${row.code}
command: [sh, -c]
args:
  - |
    echo "my row is $(cat "$BATCHYARD_PAYLOAD_FILE")"
    awk 'BEGIN { printf "{\"metrics\": {\"area\": %g}}", ENVIRON["WIDTH"] * ENVIRON["DEPTH"] }' >"$BATCHYARD_REPORT_FILE"

# Usage: sim.sh RATE DEPTH
# It stands for a simulation: it writes a curve as an output, and reports the last loss as a metric.
set -eu

awk -v rate="$1" -v depth="$2" 'BEGIN {
  print "step,loss"
  for (step = 1; step <= 10; step++) printf "%d,%.4f\n", step, 1 / (1 + rate * depth * step)
}' >"$BATCHYARD_OUTPUT_DIR/curve.csv"

loss=$(tail -n 1 "$BATCHYARD_OUTPUT_DIR/curve.csv" | cut -d, -f2)
echo "{\"metrics\": {\"loss\": $loss}}" >"$BATCHYARD_REPORT_FILE"
echo "rate $1, depth $2: loss $loss"

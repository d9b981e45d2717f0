# Puts the last loss of each upstream job into one table, best first.
set -eu

cd "$BATCHYARD_UPSTREAM_DIR"
for curve in */curve.csv; do
  echo "$(tail -n 1 "$curve" | cut -d, -f2) $(dirname "$curve")"
done | sort -n | tee "$BATCHYARD_OUTPUT_DIR/ranking.txt"

# Usage: area.sh WIDTH DEPTH
# It prints the area, and reports it as a metric.
set -eu

area=$(LC_ALL=C awk -v width="$1" -v depth="$2" 'BEGIN { print width * depth }')
echo "$1 by $2 is $area"
echo "{\"metrics\": {\"area\": $area}}" >"$BATCHYARD_REPORT_FILE"

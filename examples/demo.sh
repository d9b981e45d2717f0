#!/bin/sh
# Starts Batchyard in a temporary directory, runs the batches in demo.yaml and short-jobs.yaml, shows results and cleans up.
# Usage: examples/demo.sh [BINARY]
set -eu

binary=${1:-batchyard}
examples=$(dirname "$0")
dir=$(mktemp -d)
unset BATCHYARD_TOKEN BATCHYARD_TOKEN_FILE BATCHYARD_COMPONENT

"$binary" dev --dir "$dir" --listen 127.0.0.1:0 >/dev/null &
dev=$!
trap 'kill "$dev" 2>/dev/null || true; wait "$dev" || true; rm -rf "$dir"' EXIT
trap 'exit 130' INT TERM HUP

until [ -f "$dir/env" ]; do
	kill -0 "$dev" 2>/dev/null || exit 1 # it has said why
	sleep 1
done
BATCHYARD_URL=$(sed -n 's/^BATCHYARD_URL=//p' "$dir/env")
export BATCHYARD_URL

show() {
	printf '\n$ batchyard %s\n' "$*"
	"$binary" "$@"
}
show submit "$examples/demo.yaml" --wait --timeout 5m
show results primes
show get primes/to-40k
show logs primes/to-40k --attempt 1
show submit "$examples/short-jobs.yaml" --wait --timeout 5m

printf '\nThat was real Postgres and a real Kubernetes control plane. To keep them running: make dev\n'

#!/bin/sh
# Runs test/upgrade from each release's binary to bin/batchyard. Run it from the repository's root:
#
#   tools/upgrade.sh DIRECTORY_FOR_SOURCES [FLAG OF go test]...
set -eu
sources=$1
shift

# The other tests are about what the first release does not know.
first_release=1.0.0
tests_for_any_release='TestBatchRunsOnceThroughARollingUpgrade|TestReleasedCLIWorksWithTheNewServer'

while read -r release commit; do
	tools/release-source.sh "$release" "$sources/$release"
	if git diff --quiet "$commit" -- '*.go' '*.sql' go.mod ':!released'; then
		echo "Release $release has this very code, so there is nothing to upgrade from."
		continue
	fi
	tests=$tests_for_any_release
	if [ "$release" = "$first_release" ]; then
		tests=.
	fi

	echo "Upgrading from release $release"
	go build -C "$sources/$release" -buildvcs=false -o batchyard ./cmd/batchyard
	go test -tags upgrade -count 1 -run "$tests" "$@" ./test/upgrade \
		-args -old "$PWD/$sources/$release/batchyard" -new "$PWD/bin/batchyard" </dev/null
done <released/commits.txt

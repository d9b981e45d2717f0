#!/bin/sh
# Unpacks a release's source from git. Run it from the repository's root:
#
#   tools/release-source.sh VERSION DIRECTORY
set -eu
version=$1
directory=$2

commit=$(awk -v version="$version" '$1 == version { print $2 }' released/commits.txt)
if [ -z "$commit" ]; then
	echo "released/commits.txt has no line for release $version. Add \"$version COMMIT\" to it." >&2
	exit 1
fi
if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
	echo "Release $version is commit $commit, which this copy of the repository lacks." >&2
	echo "Work in a git clone with the whole history: \`git fetch --unshallow\` completes a shallow one." >&2
	exit 1
fi

rm -rf "$directory"
mkdir -p "$directory"
git archive "$commit" | tar -x -C "$directory"

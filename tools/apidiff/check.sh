#!/bin/sh
# Fails unless the Go package api has only gained since a release. Run it from the repository's root:
#
#   tools/apidiff/check.sh RELEASED_SOURCE_DIRECTORY
set -eu
released=$1
package=github.com/batchyard/batchyard/api
apidiff=$(go tool -modfile=tools/apidiff/go.mod -n apidiff)

(cd "$released" && "$apidiff" -w api.export "$package")
# apidiff exits 0 whatever it finds, so its report decides.
report=$("$apidiff" -incompatible "$released/api.export" "$package")

# Each new route adds methods to the generated interfaces. api/doc.go tells their implementers to embed.
new_method='^- (ServerInterface|ClientInterface|ClientWithResponsesInterface)\.[A-Za-z0-9_]+: added$'
breaks=$(printf '%s\n' "$report" | sed -E "/$new_method/d")
if [ -n "$breaks" ]; then
	echo "These changes to the Go package api would break programs written against the release:" >&2
	echo "$breaks" >&2
	exit 1
fi
echo "The Go package api has no change but additions."

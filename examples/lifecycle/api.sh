# shellcheck shell=sh
# What the scripts beside this file share.

# api PATH [CURL OPTION...] calls the server at $BATCHYARD_URL.
api() {
	path=$1
	shift
	curl -sS --fail-with-body ${BATCHYARD_TOKEN:+-H "Authorization: Bearer $BATCHYARD_TOKEN"} \
		"${BATCHYARD_URL:-http://127.0.0.1:8080}/api/v1$path" "$@"
}

# field NAME prints a text field of the reply on its input, or else the reply as an error.
field() {
	reply=$(cat)
	printf '%s\n' "$reply" | grep -o "\"$1\":\"[^\"]*" | cut -d '"' -f 4 | grep . || {
		printf '%s\n' "$reply" >&2
		return 1
	}
}

# submit sends the batch request on its input, and prints the batch's name.
submit() { api '/batches?jobs=false' --data-binary @- | field name; }

# show BATCH prints how a batch stands.
show() { api "/batches/$1?jobs=false" | field message; }

# await QUERY waits, and prints the result.
await() { api "/wait?timeout=10m&$1" | field result; }

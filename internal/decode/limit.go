package decode

import (
	"bytes"
	"errors"
	"fmt"
)

const (
	// MaxBody is the most bytes in a request, before and after it is unzipped.
	MaxBody = 64 << 20
	// maxDepth is how deep lists and objects may lie inside each other.
	maxDepth = 100
	// maxItems is the most entries in one list or map, and so the most jobs in a batch.
	maxItems = 100_000
	// maxEntries bounds all lists and maps together, because three bytes of
	// JSON can become fifty of memory. It allows forty to each job of a full batch.
	maxEntries = 4_000_000
)

// ErrTooLarge marks a request that is refused for its size alone.
var ErrTooLarge = errors.New("the request is too large")

// ErrBodyTooLarge is ErrTooLarge for a body over MaxBody.
var ErrBodyTooLarge = Limit(MaxBody).Exceeded()

// A Limit is the most bytes in one kind of request: as sent, unzipped, and with its YAML aliases expanded.
type Limit int64

// Exceeded is the ErrTooLarge that names the limit.
func (l Limit) Exceeded() error {
	if l >= 1<<20 {
		return fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, l>>20)
	}
	return fmt.Errorf("%w: the limit is %d KiB", ErrTooLarge, l>>10)
}

var errTooDeep = fmt.Errorf("the request is nested more than %d deep", maxDepth)

// Footprint estimates the bytes of memory that text takes once it is decoded
// and planned, without parsing it.
func (l Limit) Footprint(text []byte) int64 {
	const (
		bytesPerJob       = 600
		bytesPerEntry     = 50
		bytesPerYAMLValue = 400
	)
	count := func(mark string) int64 { return int64(bytes.Count(text, []byte(mark))) }
	size := 2 * int64(len(text))
	if len(text) == 0 || looksLikeJSON(text) {
		return size + bytesPerJob*min(count("{"), maxItems) + bytesPerEntry*min(count(","), maxEntries)
	}
	// An alias may repeat its anchor many times, so the text's own size says nothing.
	mayHaveAliases := count("&") > 0 && count("*") > 0
	if mayHaveAliases || Zipped(text) {
		return 4 * int64(l)
	}
	return 2*size + bytesPerYAMLValue*int64(yamlMarks(text))
}

package decode

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/batchyard/batchyard/api"
)

const (
	// MaxBody is the most bytes in a request, before and after it is unzipped.
	MaxBody  = 64 << 20
	maxDepth = 100
	// maxItems is the most entries in one list or map, and so the most jobs in a batch.
	maxItems = 100_000
	// maxEntries bounds all lists and maps together, because three bytes of
	// JSON can become fifty of memory. It allows forty to each job of a full batch.
	maxEntries  = 4_000_000
	maxProblems = 1000
	maxWarnings = 20
	space       = " \t\r\n"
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

// Findings are what is wrong with a request that could be read to its end.
type Findings struct {
	Problems []api.FieldError // values of the wrong type, each left unset
	Warnings []string         // what was accepted but looks like a mistake
}

// Request fills into, a pointer to one of the api package's request types. No
// bytes at all, like null, leave it as it is. An error means that data could not
// be read. Strings keep NUL and invalid UTF-8, for validation to judge.
func Request(data []byte, into any) (Findings, error) { return Limit(MaxBody).Request(data, into) }

// Request is the function Request under this limit.
func (l Limit) Request(data []byte, into any) (Findings, error) {
	data, err := l.Unzip(data)
	if err == nil {
		data, err = Text(data)
	}
	if err != nil || len(data) == 0 {
		return Findings{}, err
	}
	target := reflect.ValueOf(into).Elem()
	shape := shapeOf(target.Type())
	var warnings []string
	if looksLikeJSON(data) {
		err = checkJSON(data)
	} else {
		data, warnings, err = fromYAML(data, shape, int(l))
	}
	if err != nil {
		return Findings{}, err
	}
	d := decoder{scanner: scanner{data: data}, Findings: Findings{Warnings: warnings}, path: make([]step, 0, 8)}
	if first := d.peek(); first != '{' && first != 'n' {
		return Findings{}, fmt.Errorf("the request must be a JSON or YAML object, not %s", describe(d.skip(0)))
	}
	d.value(shape, target)
	if d.err != nil {
		return Findings{}, d.err
	}
	if d.unlisted > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("and %d more warnings", d.unlisted))
	}
	return d.Findings, nil
}

// Unzip undoes gzip, which it knows by its first bytes, and enforces MaxBody.
func Unzip(data []byte) ([]byte, error) { return Limit(MaxBody).Unzip(data) }

// Unzip is the function Unzip under this limit.
func (l Limit) Unzip(data []byte) ([]byte, error) {
	if Zipped(data) {
		// Measuring first costs a second pass, but a bomb takes no memory and the rest take no more than they need.
		reader, err := gzip.NewReader(bytes.NewReader(data))
		var size int64
		if err == nil {
			size, err = io.Copy(io.Discard, io.LimitReader(reader, int64(l)+1))
		}
		if size > int64(l) {
			return nil, fmt.Errorf("%w once unzipped", l.Exceeded())
		}
		if err == nil {
			err = reader.Reset(bytes.NewReader(data))
		}
		if err == nil {
			data = make([]byte, size)
			_, err = io.ReadFull(reader, data)
		}
		if err != nil {
			return nil, fmt.Errorf("the gzip data is damaged: %w", err)
		}
	}
	if len(data) > int(l) {
		return nil, l.Exceeded()
	}
	return data, nil
}

// Footprint estimates the bytes of memory that text takes once it is decoded
// and planned, without parsing it.
func (l Limit) Footprint(text []byte) int64 {
	const perJob, perEntry, perYAMLValue = 600, 50, 400
	count := func(mark string) int64 { return int64(bytes.Count(text, []byte(mark))) }
	size := 2 * int64(len(text))
	switch {
	case len(text) == 0 || looksLikeJSON(text):
		return size + perJob*min(count("{"), maxItems) + perEntry*min(count(","), maxEntries)
	case Zipped(text), count("&") > 0 && count("*") > 0: // an alias may repeat its anchor many times
		return 4 * int64(l)
	}
	return 2*size + perYAMLValue*int64(yamlMarks(text))
}

// Zipped reports whether data, or its start, is gzip.
func Zipped(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }

// looksLikeJSON also claims text that starts with a comment, which YAML would misread.
func looksLikeJSON(data []byte) bool {
	data = bytes.TrimLeft(data, space)
	return len(data) > 0 && strings.IndexByte("{[/", data[0]) >= 0
}

func checkJSON(data []byte) error {
	if json.Valid(data) {
		return nil
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(struct{})); !errors.As(err, &syntax) {
		return fmt.Errorf("the JSON is malformed: %w", err)
	}
	if strings.Contains(syntax.Error(), "max depth") {
		return errTooDeep
	}
	before := data[:max(syntax.Offset-1, 0)]
	line := 1 + bytes.Count(before, []byte("\n"))
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	cause := syntax.Error()
	// encoding/json names only the first byte of a character such as a curly quote.
	if r, size := utf8.DecodeRune(data[len(before):]); size > 1 {
		cause = strings.Replace(cause, fmt.Sprintf("%q", rune(data[len(before)])), fmt.Sprintf("%q", r), 1)
	}
	return fmt.Errorf("the JSON is malformed at line %d, column %d: %s", line, column, cause)
}

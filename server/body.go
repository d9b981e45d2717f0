package server

import (
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/decode"
)

// readTimeout is how long a client may take to send a whole body.
const readTimeout = 2 * time.Minute

// decode reads the request's body into a value, and also returns its text.
//
// A field of the wrong type is not an error. It is left unset and listed in mistyped,
// so that the caller can refuse it together with the problems that validation finds.
func (c *call) decode(into any) (text []byte, mistyped batch.Problems, err error) {
	text, err = c.readText()
	if err != nil {
		c.releaseText() // now, since the error may take long to reach a client that is still sending
		return nil, nil, bodyError(err)
	}
	if err := c.decodedMemory.take(c.ctx, c.server.decodedBudget, c.bodyLimit.Footprint(text)); err != nil {
		return nil, nil, err
	}
	findings, err := c.decodeText(text, into)
	c.warnings = append(c.warnings, findings.Warnings...)
	if err != nil {
		return nil, nil, bodyError(err)
	}
	return text, findings.Problems, nil
}

// decodeText fills a value from what readText gave.
func (c *call) decodeText(text []byte, into any) (decode.Findings, error) {
	// UTF-16 that was within the limit can be longer as UTF-8.
	if len(text) > int(c.bodyLimit) {
		return decode.Findings{}, c.bodyLimit.Exceeded()
	}
	// A client that compresses every body may have been given a .gz file.
	if decode.Zipped(text) {
		return c.bodyLimit.Request(text, into)
	}
	return c.bodyLimit.RequestText(text, into)
}

// bodyError gives an error of the decode package its HTTP status.
func bodyError(err error) error {
	if _, hasStatus := errors.AsType[*httpError](err); hasStatus {
		return err
	}
	if errors.Is(err, decode.ErrTooLarge) {
		return refuse(http.StatusRequestEntityTooLarge, "%v", err)
	}
	return invalid("body", "%v", err)
}

// readText gives the body unzipped and as UTF-8.
func (c *call) readText() ([]byte, error) {
	if err := checkContentEncoding(c.request); err != nil {
		return nil, err
	}
	data, err := c.readBytes()
	if err != nil {
		return nil, err
	}
	_ = c.control.SetReadDeadline(time.Time{}) // a writer with no deadlines has none to lift
	if len(data) > int(c.bodyLimit) {
		return nil, c.bodyLimit.Exceeded()
	}
	if decode.Zipped(data) {
		data, err = c.unzip(data)
		if err != nil {
			return nil, err
		}
		c.receivedMemory.shrink(0)
	}
	return decode.Text(data)
}

// unzip reserves memory for the size that the gzip data states, and for the largest body only if that proves too little.
// It does when gzip files have been joined, since they state the size of only the last one.
func (c *call) unzip(zipped []byte) ([]byte, error) {
	expected := decode.Limit(min(max(statedSize(zipped), smallBytes), int64(c.bodyLimit)))
	data, err := c.unzipWithin(zipped, expected)
	if errors.Is(err, decode.ErrTooLarge) && expected < c.bodyLimit {
		return c.unzipWithin(zipped, c.bodyLimit)
	}
	return data, err
}

func (c *call) unzipWithin(zipped []byte, limit decode.Limit) ([]byte, error) {
	if err := c.unzippedMemory.take(c.ctx, c.server.unzippedBudget, int64(limit)); err != nil {
		return nil, err
	}
	data, err := limit.Unzip(zipped)
	c.unzippedMemory.shrink(int64(cap(data)))
	return data, err
}

// statedSize is the unzipped size that gzip keeps in its last four bytes.
func statedSize(zipped []byte) int64 {
	if len(zipped) < 4 {
		return 0
	}
	return int64(binary.LittleEndian.Uint32(zipped[len(zipped)-4:]))
}

// releaseText gives back the memory of the body's text. A request calls it once it
// has no more use for the text, so as not to hold that memory while it waits for the store.
func (c *call) releaseText() {
	c.receivedMemory.shrink(0)
	c.unzippedMemory.shrink(0)
}

// releaseDecoded gives back the memory of what was made of the body, once the request is over.
//
// The collector lets the heap grow to twice what was live at its last run. After a large
// request that is twice the request, so it is run again now that the request is garbage.
func (c *call) releaseDecoded() {
	const worthCollecting = 32 << 20
	if c.decodedMemory.held >= worthCollecting {
		go runtime.GC()
	}
	c.decodedMemory.shrink(0)
}

// checkContentEncoding refuses a compression that we cannot undo. Gzip is recognised from the bytes, not from this header.
func checkContentEncoding(r *http.Request) error {
	encoding := strings.ToLower(r.Header.Get("Content-Encoding"))
	switch encoding {
	case "", "identity", "gzip", "x-gzip":
		return nil
	case "utf-8", "utf8": // some clients name their charset here
		return nil
	default:
		return refuse(http.StatusUnsupportedMediaType, "the Content-Encoding %.100q is not supported; use gzip or none", encoding)
	}
}

// readBytes reads the body as it was sent. Its buffer doubles each time that it is full, and memory is
// reserved only for that buffer. So a client that pauses holds at most twice what it has sent.
func (c *call) readBytes() ([]byte, error) {
	limit := int64(c.bodyLimit)
	maxSize := c.request.ContentLength
	switch {
	case maxSize == 0:
		return nil, nil
	case maxSize > limit:
		return nil, c.bodyLimit.Exceeded()
	case maxSize < 0:
		// The length is not known. Reading one byte beyond the limit is enough to show that it is too large.
		maxSize = limit + 1
	}

	var data []byte
	for int64(len(data)) < maxSize {
		filled := len(data)
		size := max(2*int64(filled), smallBytes)
		if size >= min(maxSize, limit) {
			size = maxSize
		}
		if err := c.receivedMemory.grow(c.ctx, c.server.receivedBudget, size, maxSize); err != nil {
			return nil, err
		}
		buffer := make([]byte, size)
		copy(buffer, data)
		data = buffer

		n, err := c.fill(data[filled:])
		if err != nil {
			return nil, err
		}
		if filled+n < len(data) {
			return data[:filled+n], nil
		}
	}
	return data, nil
}

// fill reads until the buffer is full or the body ends, under the deadline that begin set.
// io.ReadFull would not do, because it gives the same error for a short body as for one that broke off.
func (c *call) fill(buffer []byte) (int, error) {
	filled := 0
	for filled < len(buffer) {
		n, err := c.request.Body.Read(buffer[filled:])
		filled += n
		switch {
		case errors.Is(err, io.EOF):
			return filled, nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			return filled, refuse(http.StatusRequestTimeout, "the body did not arrive within %v", readTimeout)
		case err != nil:
			return filled, refuse(http.StatusBadRequest, "the body broke off: %v", err)
		}
	}
	return filled, nil
}

// joinProblems makes one error of a body's type errors and the problems that validation found, or gives nil for none.
// It drops a problem in a mistyped field, which only follows from that field having been left unset.
func joinProblems(mistyped, found batch.Problems) error {
	all := mistyped
	for _, problem := range found {
		if len(all) < batch.MaxProblems && !insideAny(problem.Field, mistyped) {
			all = append(all, problem)
		}
	}
	if len(all) == 0 {
		return nil
	}
	return all
}

// insideAny reports whether a field is one of those that have problems, or is part of one, as a.b and a[0] are of a.
func insideAny(field string, problems batch.Problems) bool {
	for _, problem := range problems {
		rest, hasPrefix := strings.CutPrefix(field, problem.Field)
		if !hasPrefix {
			continue
		}
		if rest == "" || rest[0] == '.' || rest[0] == '[' {
			return true
		}
	}
	return false
}

package decode

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
)

// Zipped reports whether data, or its start, is gzip.
func Zipped(data []byte) bool { return hasPrefix(data, "\x1f\x8b") }

// Unzip undoes gzip, which it knows by its first bytes, and enforces MaxBody.
func Unzip(data []byte) ([]byte, error) { return Limit(MaxBody).Unzip(data) }

// Unzip is the function Unzip under this limit.
func (l Limit) Unzip(data []byte) ([]byte, error) {
	if Zipped(data) {
		return l.gunzip(data, l.statedSize(data))
	}
	if len(data) > int(l) {
		return nil, l.Exceeded()
	}
	return data, nil
}

// statedSize is the unzipped size that gzip keeps in its last four bytes, or 0 if that is over the limit.
func (l Limit) statedSize(zipped []byte) int64 {
	if len(zipped) < 4 {
		return 0
	}
	size := int64(binary.LittleEndian.Uint32(zipped[len(zipped)-4:]))
	if size > int64(l) {
		return 0
	}
	return size
}

// gunzip unzips into a buffer of the expected size, and only counts what does not fit. A buffer that grew as it
// filled would take more memory than the limit, which is all that the server reserves for it.
func (l Limit) gunzip(zipped []byte, expectedSize int64) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil, damagedGzip(err)
	}
	limited := io.LimitReader(reader, int64(l)+1)
	data := make([]byte, expectedSize)
	filled, _ := io.ReadFull(limited, data) // the reader repeats its error on the next read
	surplus, err := io.Copy(io.Discard, limited)
	size := int64(filled) + surplus
	switch {
	case size > int64(l):
		return nil, fmt.Errorf("%w once unzipped", l.Exceeded())
	case err != nil:
		return nil, damagedGzip(err)
	case surplus > 0:
		// Gzip files that have been joined state the size of only the last one.
		return l.gunzip(zipped, size)
	}
	return data[:filled], nil
}

func damagedGzip(cause error) error { return fmt.Errorf("the gzip data is damaged: %w", cause) }

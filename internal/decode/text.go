// Package decode reads requests as people send them: JSON or YAML, UTF-8 or
// UTF-16, gzipped or not, with keys in any case.
package decode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// Text returns data as UTF-8 with no byte-order mark. It recognises UTF-16 with
// or without a mark. Anything else comes back as it is, valid or not.
func Text(data []byte) ([]byte, error) {
	const mark = "\xef\xbb\xbf"
	starts := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	switch {
	case starts(mark):
		for starts(mark) { // a tool may add one to a file that has one
			data = data[len(mark):]
		}
		return data, nil
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return nil, errors.New("the text is UTF-32; save it as UTF-8")
	case starts("\xff\xfe"):
		return fromUTF16(data[2:], binary.LittleEndian)
	case starts("\xfe\xff"):
		return fromUTF16(data[2:], binary.BigEndian)
	}
	if order := unmarkedUTF16(data); order != nil {
		return fromUTF16(data, order)
	}
	return data, nil
}

// unmarkedUTF16 looks for ASCII's zero bytes, all on one side of each pair.
// Text in other scripts has few, so the first character decides as well.
func unmarkedUTF16(data []byte) binary.ByteOrder {
	head := data[:min(len(data), 128)&^1]
	if len(head) == 0 || bytes.IndexByte(head, 0) < 0 {
		return nil
	}
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	isHigh := func(side int) bool {
		return zeros[side] > 2*zeros[1-side] && (head[side] == 0 || zeros[side] > len(head)/4)
	}
	switch {
	case isHigh(1):
		return binary.LittleEndian
	case isHigh(0):
		return binary.BigEndian
	}
	return nil
}

// fromUTF16 refuses broken text, where a library decoder would put U+FFFD in its place.
func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	if len(data)%2 != 0 {
		return nil, errors.New("the text is UTF-16 but ends in the middle of a character")
	}
	text := make([]byte, 0, len(data)/2)
	for i := 0; i < len(data); i += 2 {
		r := rune(order.Uint16(data[i:]))
		if utf16.IsSurrogate(r) {
			var low rune
			if i += 2; i < len(data) {
				low = rune(order.Uint16(data[i:]))
			}
			if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
				return nil, fmt.Errorf("the text is UTF-16 but line %d holds half a character", 1+bytes.Count(text, []byte("\n")))
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text, nil
}

package decode

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const byteOrderMark = "\ufeff"

// Both keep a byte-order mark as a character, which Text then removes.
var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// Text returns data as UTF-8 with no byte-order mark. It recognises UTF-16 with
// or without a mark. Anything else comes back as it is, valid or not, and is not copied.
func Text(data []byte) ([]byte, error) {
	if hasPrefix(data, "\xff\xfe\x00\x00") || hasPrefix(data, "\x00\x00\xfe\xff") {
		return nil, errors.New("the text is UTF-32; save it as UTF-8")
	}
	if from := utf16Encoding(data); from != nil {
		text, err := fromUTF16(data, from)
		if err != nil {
			return nil, err
		}
		data = text
	}
	// There can be several: a tool may add a mark to a file that has one.
	for hasPrefix(data, byteOrderMark) {
		data = data[len(byteOrderMark):]
	}
	return data, nil
}

// ReadFile returns a file's content as Text does. Files that hold a token, a
// password or certificates need it too, since PowerShell's > writes UTF-16.
func ReadFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := Text(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// SpreadsheetText is Text for a table. What is not Unicode is read as
// Windows-1252, in which Excel saves CSV, and windows1252 reports that.
func SpreadsheetText(data []byte) (text []byte, windows1252 bool, err error) {
	text, err = Text(data)
	if err != nil {
		return nil, false, err
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, false, fmt.Errorf("line %d has a NUL byte, so this is not a text file: save it as CSV in UTF-8",
			lineAt(text, at))
	}
	if utf8.Valid(text) {
		return text, false, nil
	}
	// Windows-1252 text is almost never valid UTF-8 by chance, so a file with both has been mixed.
	valid := bytes.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError })
	if valid >= 0 {
		invalid := bytes.IndexRune(text, utf8.RuneError)
		return nil, false, fmt.Errorf("line %d is UTF-8 but line %d is not: save the whole file as UTF-8",
			lineAt(text, valid), lineAt(text, invalid))
	}
	text, err = charmap.Windows1252.NewDecoder().Bytes(text)
	return text, true, err
}

// utf16Encoding returns nil if data is not UTF-16.
func utf16Encoding(data []byte) encoding.Encoding {
	switch {
	case hasPrefix(data, byteOrderMark):
		return nil
	case hasPrefix(data, "\xff\xfe"):
		return utf16LE
	case hasPrefix(data, "\xfe\xff"):
		return utf16BE
	}
	return unmarkedUTF16(data)
}

// unmarkedUTF16 looks for ASCII's zero bytes, all on one side of each pair.
// Text in other scripts has few, so the first character decides as well.
func unmarkedUTF16(data []byte) encoding.Encoding {
	head := data[:min(len(data), 128)&^1]
	if len(head) == 0 || bytes.IndexByte(head, 0) < 0 {
		return nil
	}
	var zeros [2]int // among the first bytes of the pairs, and among the second
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	isHighByte := func(side int) bool {
		hasMostZeros := zeros[side] > 2*zeros[1-side]
		startsWithASCII := head[side] == 0
		isMostlyASCII := zeros[side] > len(head)/4
		return hasMostZeros && (startsWithASCII || isMostlyASCII)
	}
	switch {
	case isHighByte(1):
		return utf16LE
	case isHighByte(0):
		return utf16BE
	}
	return nil
}

// fromUTF16 refuses broken text, which the library would pass on with characters replaced.
func fromUTF16(data []byte, from encoding.Encoding) ([]byte, error) {
	if len(data)%2 != 0 {
		return nil, errors.New("the text is UTF-16 but ends in the middle of a character")
	}
	text, err := from.NewDecoder().Bytes(data)
	if err != nil {
		return nil, err
	}
	// The decoder puts U+FFFD in place of what is broken. If the text had that
	// character already, encoding it again gives the same bytes.
	if at := bytes.IndexRune(text, utf8.RuneError); at >= 0 {
		again, err := from.NewEncoder().Bytes(text)
		if err != nil || !bytes.Equal(again, data) {
			return nil, fmt.Errorf("the text is UTF-16 but line %d holds half a character", lineAt(text, at))
		}
	}
	return text, nil
}

func hasPrefix(data []byte, prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

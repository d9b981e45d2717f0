package decode

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// startOfNull tells null from every other JSON value.
const startOfNull = 'n'

// A scanner walks JSON that encoding/json has found well-formed, so it checks
// no syntax. That package's own decoder stops at one type error and replaces
// invalid UTF-8.
type scanner struct {
	data []byte
	at   int
	err  error // a limit was passed; the walk ends
}

// peek moves to the next value, key or closing bracket and returns its first byte.
func (s *scanner) peek() byte {
	for {
		switch c := s.data[s.at]; c {
		case ' ', '\t', '\r', '\n', ',', ':':
			s.at++
		default:
			return c
		}
	}
}

// open steps into the list or object that peek has found.
func (s *scanner) open() { s.at++ }

// key reads the next key of the open object.
func (s *scanner) key() []byte { return unquote(s.skip(0)) }

// more reports whether the open list or object has another entry, and closes it if not.
func (s *scanner) more() bool {
	if s.err != nil {
		return false
	}
	c := s.peek()
	if c == ']' || c == '}' {
		s.at++
		return false
	}
	return true
}

// skip passes over one value that lies depth levels down, and returns its text.
func (s *scanner) skip(depth int) []byte {
	first := s.peek()
	start := s.at
	switch first {
	case '"':
		s.skipString()
	case '{', '[':
		if depth >= maxDepth {
			s.err = errTooDeep
		}
		s.open()
		for s.more() {
			s.skip(depth + 1)
		}
	default:
		for s.at < len(s.data) && !endsLiteral(s.data[s.at]) {
			s.at++
		}
	}
	return s.data[start:s.at]
}

func endsLiteral(c byte) bool { return c <= ' ' || c == ',' || c == ']' || c == '}' }

func (s *scanner) skipString() {
	s.at++ // the opening quote
	// Most strings have no escapes, and IndexByte passes over those many bytes at a time.
	untilQuote := s.data[s.at : s.at+bytes.IndexByte(s.data[s.at:], '"')]
	if bytes.IndexByte(untilQuote, '\\') < 0 {
		s.at += len(untilQuote)
	}
	for s.data[s.at] != '"' {
		if s.data[s.at] == '\\' {
			s.at++
		}
		s.at++
	}
	s.at++ // the closing quote
}

// length counts the items of the list that comes next, up to one more than maxItems.
func (s *scanner) length(depth int) int {
	start := s.at
	items := 0
	s.open()
	for s.more() {
		s.skip(depth + 1)
		items++
		if items > maxItems {
			break
		}
	}
	s.at = start
	return items
}

// unquote returns a JSON string's bytes. They may share memory with quoted.
func unquote(quoted []byte) []byte {
	rest := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(rest, '\\') < 0 {
		return rest
	}
	text := make([]byte, 0, len(rest))
	for {
		plain, escaped, found := bytes.Cut(rest, []byte{'\\'})
		text = append(text, plain...)
		if !found {
			return text
		}
		if escaped[0] == 'u' {
			text, rest = appendCodePoint(text, escaped[1:])
			continue
		}
		const letters = `"\/bfnrt`
		const meanings = "\"\\/\b\f\n\r\t"
		text = append(text, meanings[strings.IndexByte(letters, escaped[0])])
		rest = escaped[1:]
	}
}

// appendCodePoint reads the digits after \u. Half a surrogate pair becomes
// invalid UTF-8, which validation refuses, and not a look-alike that it would pass.
func appendCodePoint(text, digits []byte) (longer, rest []byte) {
	hex := func(four []byte) rune {
		n, _ := strconv.ParseUint(string(four[:4]), 16, 16) // the syntax is checked
		return rune(n)
	}
	r := hex(digits)
	rest = digits[4:]
	if !utf16.IsSurrogate(r) {
		return utf8.AppendRune(text, r), rest
	}
	if bytes.HasPrefix(rest, []byte(`\u`)) {
		if whole := utf16.DecodeRune(r, hex(rest[2:])); whole != utf8.RuneError {
			return utf8.AppendRune(text, whole), rest[6:]
		}
	}
	// utf8.AppendRune would write U+FFFD, so these are the three bytes that UTF-8 would give the half.
	return append(text, 0xe0|byte(r>>12), 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f), rest
}

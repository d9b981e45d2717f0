package decode

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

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

// more reports whether the open list or object has another entry, and closes it if not.
func (s *scanner) more() bool {
	if s.err != nil {
		return false
	}
	if c := s.peek(); c == ']' || c == '}' {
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
		for s.at++; s.more(); {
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
	for s.at++; s.data[s.at] != '"'; s.at++ {
		if s.data[s.at] == '\\' {
			s.at++
		}
	}
	s.at++
}

// length counts the items of the list that comes next, up to one more than maxItems.
func (s *scanner) length(depth int) (items int) {
	start := s.at
	for s.at++; items <= maxItems && s.more(); items++ {
		s.skip(depth + 1)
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
		if text = append(text, plain...); !found {
			return text
		}
		if escaped[0] == 'u' {
			text, rest = appendCodePoint(text, escaped[1:])
			continue
		}
		const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
		text, rest = append(text, meanings[bytes.IndexByte([]byte(letters), escaped[0])]), escaped[1:]
	}
}

// appendCodePoint reads the digits after \u. Half a surrogate pair becomes
// invalid UTF-8, which validation refuses, and not a look-alike that it would pass.
func appendCodePoint(text, digits []byte) (longer, rest []byte) {
	hex := func(four []byte) rune {
		n, _ := strconv.ParseUint(string(four[:4]), 16, 16) // the syntax is checked
		return rune(n)
	}
	r, rest := hex(digits), digits[4:]
	if !utf16.IsSurrogate(r) {
		return utf8.AppendRune(text, r), rest
	}
	if bytes.HasPrefix(rest, []byte(`\u`)) {
		if whole := utf16.DecodeRune(r, hex(rest[2:])); whole != utf8.RuneError {
			return utf8.AppendRune(text, whole), rest[6:]
		}
	}
	return append(text, 0xe0|byte(r>>12), 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f), rest
}

package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// A decoder fills Go values from JSON, and notes what does not fit.
type decoder struct {
	scanner
	Findings
	path     []step
	entries  int
	warned   map[string]bool
	unlisted int
}

// value decodes the next value into target, and reports whether it set it.
func (d *decoder) value(s *shape, target reflect.Value) bool {
	switch first := d.peek(); {
	case first == 'n':
		d.at += len("null")
		return false
	case s.kind == kindPointer:
		fresh := reflect.New(target.Type().Elem())
		if !d.value(s.elem, fresh.Elem()) {
			return false
		}
		target.Set(fresh)
	case s.kind == kindStruct && first == '{':
		d.object(s, target)
	case s.kind == kindMap && first == '{':
		d.mapping(s, target)
	case s.kind == kindList && first == '[':
		d.list(s, target)
	default:
		raw := d.skip(len(d.path))
		if d.err != nil {
			return false
		}
		if wanted := setScalar(s.kind, raw, target); wanted != "" {
			d.problem(wanted, raw)
			return false
		}
	}
	return true
}

func (d *decoder) object(s *shape, target reflect.Value) {
	var given uint64
	for d.at++; d.more(); d.leave() {
		key := unquote(d.skip(0))
		d.enter(step{key: key})
		position, known := s.field(key)
		if !known {
			d.unknown(key, s.names)
			d.skip(len(d.path))
			continue
		}
		d.path[len(d.path)-1].field = s.names[position]
		if d.peek() != 'n' {
			if given&(1<<position) != 0 {
				d.repeated(key)
				target.Field(position).SetZero()
			}
			given |= 1 << position
		}
		d.value(s.fields[position], target.Field(position))
	}
}

func (d *decoder) mapping(s *shape, target reflect.Value) {
	target.Set(reflect.MakeMap(target.Type()))
	name, item := reflect.New(target.Type().Key()).Elem(), reflect.New(target.Type().Elem()).Elem()
	for d.at++; d.more(); d.leave() {
		key := unquote(d.skip(0))
		before := target.Len()
		if !d.admit(before+1, 1) {
			return
		}
		d.enter(step{key: key})
		if item.SetZero(); d.value(s.elem, item) {
			name.SetString(string(key))
			if target.SetMapIndex(name, item); target.Len() == before {
				d.repeated(key)
			}
		}
	}
}

func (d *decoder) list(s *shape, target reflect.Value) {
	length := d.length(len(d.path))
	if d.err != nil || !d.admit(length, length) {
		return
	}
	target.Set(reflect.MakeSlice(target.Type(), length, length))
	d.at++
	for i := 0; d.more(); i++ {
		d.enter(step{index: i, inList: true})
		if d.peek() == 'n' {
			d.warn("null", func() string { return d.where() + " is null and counts as empty" })
		}
		d.value(s.elem, target.Index(i))
		d.leave()
	}
}

// admit counts added entries of a list or map that then has length entries.
func (d *decoder) admit(length, added int) bool {
	switch d.entries += added; {
	case length > maxItems:
		d.err = fmt.Errorf("%w: %s has more than %d entries", ErrTooLarge, d.where(), maxItems)
	case d.entries > maxEntries:
		d.err = fmt.Errorf("%w: its lists and maps have more than %d entries in all", ErrTooLarge, maxEntries)
	}
	return d.err == nil
}

// setScalar stores raw in target, or else says what it should have been.
func setScalar(k kind, raw []byte, target reflect.Value) (wanted string) {
	nested := raw[0] == '{' || raw[0] == '['
	switch k {
	case kindAny:
		target.SetBytes(compact(raw))
	case kindText, kindPayload:
		switch {
		case raw[0] == '"':
			raw = unquote(raw)
		case nested && k == kindText:
			return "text"
		case nested:
			raw = compact(raw)
		}
		target.SetString(string(raw))
	case kindBytes:
		return setBytes(raw, target)
	case kindBool:
		if raw[0] != 't' && raw[0] != 'f' {
			return "true or false"
		}
		target.SetBool(raw[0] == 't')
	case kindInt:
		return setInt(raw, target)
	case kindFloat:
		number, err := strconv.ParseFloat(string(raw), 64)
		if err != nil {
			return "a number"
		}
		target.SetFloat(number)
	case kindList:
		return "a list"
	default:
		return "an object"
	}
	return ""
}

func setInt(raw []byte, target reflect.Value) (wanted string) {
	whole, err := strconv.ParseInt(string(raw), 10, 64)
	fits := err == nil
	if !fits { // 3600.0 and 1e3 are whole too
		number, err := strconv.ParseFloat(string(raw), 64)
		if err != nil || number != math.Trunc(number) {
			return "a whole number"
		}
		whole, fits = int64(number), math.Abs(number) <= 1<<53
	}
	if !fits || target.OverflowInt(whole) {
		return fmt.Sprintf("a whole number that fits in %d bits", target.Type().Bits())
	}
	target.SetInt(whole)
	return ""
}

// anyBase64 turns the URL alphabet into the standard one and drops line breaks.
var anyBase64 = strings.NewReplacer("-", "+", "_", "/", " ", "", "\r", "", "\n", "")

func setBytes(raw []byte, target reflect.Value) (wanted string) {
	if raw[0] != '"' {
		return "base64 text"
	}
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(anyBase64.Replace(string(unquote(raw))), "="))
	if err != nil {
		return "base64 text"
	}
	target.SetBytes(decoded)
	return ""
}

// compact makes the text of a value independent of indentation and line ends.
func compact(raw []byte) []byte {
	var text bytes.Buffer
	_ = json.Compact(&text, raw) // the syntax is checked
	return text.Bytes()
}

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
		whole = int64(number)
		fits = math.Abs(number) <= 1<<53 // beyond that a float64 loses digits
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
	encoded := anyBase64.Replace(string(unquote(raw)))
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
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

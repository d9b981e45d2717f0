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
	"time"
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
	case kindTime:
		return setTime(raw, target)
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

// timeLayouts are RFC 3339, with or without seconds. All have a zone, since the server cannot know the caller's.
var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04Z07:00"}

// lastYear keeps a time within the four digits that RFC 3339 has for its year, in every zone.
const lastYear = 9998

// setTime takes empty text for no time, as generated clients send it. It also takes a space in the place of the T.
func setTime(raw []byte, target reflect.Value) (wanted string) {
	const aTime = "a time with its zone, such as 2027-03-01T22:00:00+01:00"
	if raw[0] != '"' {
		return aTime
	}
	text := strings.ToUpper(strings.TrimSpace(string(unquote(raw))))
	if text == "" {
		return ""
	}
	for _, layout := range timeLayouts {
		parsed, err := time.Parse(layout, strings.Replace(text, " ", "T", 1))
		if err != nil {
			continue
		}
		if parsed.Year() > lastYear {
			return fmt.Sprintf("a time no later than the year %d", lastYear)
		}
		// The year 1 and before is how Go and .NET write a time that is not set.
		if parsed.Year() > 1 {
			target.Set(reflect.ValueOf(parsed.UTC()))
		}
		return ""
	}
	return aTime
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

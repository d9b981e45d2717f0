package yamlfile

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/batchyard/batchyard/internal/timing"
)

var (
	leadingZero  = regexp.MustCompile(`^[-+]?0[\d_]+$`)
	hugeExponent = regexp.MustCompile(`[eE][-+]?\d{3}`)
)

// isScalar is also true of types that read themselves, such as a Kubernetes quantity.
func isScalar(target reflect.Value) bool {
	if _, ok := target.Addr().Interface().(json.Unmarshaler); ok {
		return true
	}
	kind := target.Kind()
	return kind != reflect.Struct && kind != reflect.Map && kind != reflect.Slice
}

func setScalar(target reflect.Value, node *yaml.Node, path string) error {
	text := strings.TrimSpace(node.Value)
	switch pointer := target.Addr().Interface().(type) {
	case json.Unmarshaler:
		return unmarshal(pointer, text)
	case *time.Duration:
		return setDuration(pointer, text)
	}
	switch {
	case target.Kind() == reflect.String:
		target.SetString(node.Value) // as written: 1.10 is not 1.1, and `no` is not false
	case target.Kind() == reflect.Bool:
		return setBool(target, text)
	case target.CanInt():
		isFileMode := strings.HasSuffix(strings.ToLower(path), "mode")
		return setInt(target, text, isFileMode)
	case target.CanFloat():
		return setFloat(target, text)
	default:
		return fmt.Errorf("cannot be set from a file")
	}
	return nil
}

// unmarshal passes a whole number as a JSON number and all else as a string: a probe's port tells them apart.
func unmarshal(target json.Unmarshaler, text string) error {
	if hugeExponent.MatchString(text) { // a quantity's parser would work it out digit by digit
		return fmt.Errorf("%.100q is out of range", text)
	}
	encoded, _ := json.Marshal(text) // a string always has a JSON form
	if number, err := strconv.Atoi(text); err == nil {
		encoded = []byte(strconv.Itoa(number))
	}
	if err := target.UnmarshalJSON(encoded); err != nil {
		return fmt.Errorf("%.100q is not valid: %w", text, err)
	}
	return nil
}

func setDuration(target *time.Duration, text string) error {
	duration, err := timing.ParseDuration(text)
	if err != nil {
		return fmt.Errorf("must be a time with a unit, such as 90s, 10m, 12h or 30d, not %.100q", text)
	}
	*target = duration
	return nil
}

func setBool(target reflect.Value, text string) error {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		target.SetBool(true)
	case "false", "no", "off":
		target.SetBool(false)
	default:
		return fmt.Errorf("must be true or false, not %.100q", text)
	}
	return nil
}

func setFloat(target reflect.Value, text string) error {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return fmt.Errorf("must be a number such as 1.5, not %.100q", text)
	}
	target.SetFloat(number)
	return nil
}

// setInt takes a leading zero only in a file mode, such as 0440, which is always meant as octal.
func setInt(target reflect.Value, text string, isFileMode bool) error {
	if leadingZero.MatchString(text) && !isFileMode {
		return fmt.Errorf("%.100q could be octal or decimal; write it without the leading 0", text)
	}
	number, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 0, target.Type().Bits())
	if err != nil {
		return fmt.Errorf("must be a whole number within %d bits, not %.100q", target.Type().Bits(), text)
	}
	target.SetInt(number)
	return nil
}

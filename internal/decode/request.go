// Package decode reads requests as people send them: JSON or YAML, UTF-8 or
// UTF-16, gzipped or not, with keys in any case. It is also the one place where
// the bytes of a user's file become text.
//
// A request is unzipped (gzip.go), made UTF-8 (text.go), rewritten as JSON if it
// is YAML (yaml.go), and then decoded into its Go value (decoder.go).
package decode

import (
	"fmt"
	"reflect"
)

// Request fills into, a pointer to one of the api package's request types. No
// bytes at all, like null, leave it as it is. An error means that data could not
// be read. Strings keep NUL and invalid UTF-8, for validation to judge.
func Request(data []byte, into any) (Findings, error) { return Limit(MaxBody).Request(data, into) }

// Request is the function Request under this limit.
func (l Limit) Request(data []byte, into any) (Findings, error) {
	data, err := l.Unzip(data)
	if err != nil {
		return Findings{}, err
	}
	text, err := Text(data)
	if err != nil {
		return Findings{}, err
	}
	return l.RequestText(text, into)
}

// RequestText is Request for a body that has been through Unzip and Text already.
func (l Limit) RequestText(text []byte, into any) (Findings, error) {
	if len(text) == 0 {
		return Findings{}, nil
	}
	target := reflect.ValueOf(into).Elem()
	s := shapeOf(target.Type())
	data, warnings, err := l.validJSON(text, s)
	if err != nil {
		return Findings{}, err
	}
	d := decoder{
		scanner:  scanner{data: data},
		Findings: Findings{Warnings: warnings},
		path:     make([]step, 0, 8),
	}
	first := d.peek()
	if first != '{' && first != startOfNull {
		raw := d.skip(0)
		return Findings{}, fmt.Errorf("the request must be a JSON or YAML object, not %s", describe(raw))
	}
	d.value(s, target)
	if d.err != nil {
		return Findings{}, d.err
	}
	if d.unlisted > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("and %d more warnings", d.unlisted))
	}
	return d.Findings, nil
}

// validJSON returns a request as well-formed JSON, whether it is written in JSON or in YAML.
func (l Limit) validJSON(text []byte, s *shape) (data []byte, warnings []string, err error) {
	if looksLikeJSON(text) {
		return text, nil, checkJSON(text)
	}
	return yamlToJSON(text, s, int(l))
}

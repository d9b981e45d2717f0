package decode

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
)

// SetField returns a request as JSON, with one top-level field set to a JSON value. like points to the request's
// type, and is not changed.
//
// The other fields pass through as they are. Decoding and encoding them would drop those that only a newer
// server knows, and would replace invalid UTF-8, which the server must see in order to refuse it.
func SetField(request []byte, like any, name, value string) ([]byte, error) {
	data, err := asJSON(request, like)
	if err != nil {
		return nil, err
	}
	in := scanner{data: data}
	if in.peek() == startOfNull {
		in = scanner{data: []byte("{}")}
	}
	if in.peek() != '{' {
		return nil, errors.New("the request must be a JSON or YAML object")
	}

	var out bytes.Buffer
	out.WriteString("{")
	in.open()
	for in.more() {
		key := in.skip(0)
		oldValue := in.skip(1)
		if strings.EqualFold(string(unquote(key)), name) {
			continue
		}
		out.Write(key)
		out.WriteString(":")
		out.Write(oldValue)
		out.WriteString(",")
	}
	if in.err != nil {
		return nil, in.err
	}
	out.Write(appendQuoted(nil, name))
	out.WriteString(":" + value + "}")
	return out.Bytes(), nil
}

// asJSON returns a request in any of its forms as well-formed JSON.
func asJSON(request []byte, like any) ([]byte, error) {
	data, err := Unzip(request)
	if err != nil {
		return nil, err
	}
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	if len(text) == 0 {
		return []byte("null"), nil
	}
	data, _, err = Limit(MaxBody).validJSON(text, shapeOf(reflect.TypeOf(like).Elem()))
	return data, err
}

package decode

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"
	"time"
)

// A kind says which JSON values a Go type takes.
type kind int

const (
	kindAny     kind = iota // any JSON value, kept as its text
	kindText                // a string; numbers and booleans become their text
	kindPayload             // as kindText, and objects and lists become their JSON text
	kindBytes
	kindTime
	kindBool
	kindInt
	kindFloat
	kindPointer
	kindList
	kindMap
	kindStruct
)

// A shape is what the decoder needs to know of a Go type, worked out once.
type shape struct {
	kind   kind
	elem   *shape         // of a pointer, list or map
	fields []*shape       // of a struct
	names  []string       // of the fields
	byName map[string]int // positions in fields, by exact and lower-case name
}

var (
	shapes   sync.Map // reflect.Type to *shape
	anyShape = &shape{kind: kindAny}
)

func shapeOf(t reflect.Type) *shape {
	if known, ok := shapes.Load(t); ok {
		return known.(*shape)
	}
	s := newShape(t)
	shapes.Store(t, s)
	return s
}

func newShape(t reflect.Type) *shape {
	switch t {
	case reflect.TypeFor[json.RawMessage]():
		return anyShape
	case reflect.TypeFor[[]byte]():
		return &shape{kind: kindBytes}
	case reflect.TypeFor[time.Time]():
		return &shape{kind: kindTime}
	}
	switch t.Kind() {
	case reflect.String:
		return &shape{kind: kindText}
	case reflect.Bool:
		return &shape{kind: kindBool}
	case reflect.Int, reflect.Int32, reflect.Int64:
		return &shape{kind: kindInt}
	case reflect.Float64:
		return &shape{kind: kindFloat}
	case reflect.Pointer:
		return &shape{kind: kindPointer, elem: shapeOf(t.Elem())}
	case reflect.Slice:
		return &shape{kind: kindList, elem: shapeOf(t.Elem())}
	case reflect.Map:
		return &shape{kind: kindMap, elem: shapeOf(t.Elem())}
	case reflect.Struct:
		return structShape(t)
	}
	panic("decode: no request holds a " + t.String())
}

func structShape(t reflect.Type) *shape {
	s := &shape{kind: kindStruct, byName: map[string]int{}}
	for i := range t.NumField() {
		name, _, _ := strings.Cut(t.Field(i).Tag.Get("json"), ",")
		field := shapeOf(t.Field(i).Type)
		if name == "payload" {
			field = &shape{kind: kindPayload}
		}
		s.fields = append(s.fields, field)
		s.names = append(s.names, name)
		s.byName[name] = i
		s.byName[strings.ToLower(name)] = i
	}
	return s
}

// field finds a struct's field by a key in any case. It tries the exact name first, which needs no allocation.
func (s *shape) field(key []byte) (position int, ok bool) {
	if position, ok := s.byName[string(key)]; ok {
		return position, true
	}
	position, ok = s.byName[strings.ToLower(string(key))]
	return position, ok
}

// fieldsThatHold names those of a struct's fields that are objects in which the key is known.
func (s *shape) fieldsThatHold(key []byte) []string {
	var names []string
	for position, field := range s.fields {
		if field.kind == kindPointer {
			field = field.elem
		}
		if _, ok := field.field(key); ok {
			names = append(names, s.names[position])
		}
	}
	return names
}

// inner is the shape of a list's item, or of the value under key.
func (s *shape) inner(key string) *shape {
	if s.elem != nil {
		return s.elem
	}
	if position, ok := s.field([]byte(key)); ok {
		return s.fields[position]
	}
	return anyShape
}

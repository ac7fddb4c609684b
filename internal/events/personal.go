package events

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"pin.internal/identity/internal/keys/seal"
)

const personalLabel = "personal"

// Personal is a field that can be erased. Only Sealed is ever stored, so Value
// is blank until it is opened with the person's key, and for ever without one.
type Personal[T comparable] struct {
	Value  T
	Sealed []byte
}

// Private marks a value as personal.
func Private[T comparable](value T) Personal[T] { return Personal[T]{Value: value} }

// IsZero reports whether there is nothing to store.
func (p Personal[T]) IsZero() bool { return len(p.Sealed) == 0 }

// MarshalText writes the sealed form.
func (p Personal[T]) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, p.Sealed), nil
}

// UnmarshalText reads the sealed form.
func (p *Personal[T]) UnmarshalText(text []byte) (err error) {
	p.Sealed, err = base64.StdEncoding.AppendDecode(nil, text)
	return err
}

// Open fills Value. A nil key leaves it blank.
func (p *Personal[T]) Open(key *seal.Box) error {
	if key == nil || p.IsZero() {
		return nil
	}
	plain, err := key.Open(p.Sealed, personalLabel)
	if err != nil {
		return fmt.Errorf("open a personal field: %w", err)
	}
	return json.Unmarshal(plain, &p.Value)
}

func (p *Personal[T]) seal(key *seal.Box) error {
	var blank T
	if key == nil || p.Value == blank {
		return nil
	}
	plain, err := json.Marshal(p.Value, jsontext.AllowInvalidUTF8(true)) // as in a user agent
	p.Sealed = key.Seal(plain, personalLabel)
	return err
}

type sealable interface {
	IsZero() bool
	Open(key *seal.Box) error
	seal(key *seal.Box) error
}

// personalPaths finds the Personal fields of a struct. It panics on one that
// could not be sealed, so that the mistake stops every test and the program's start.
func personalPaths(shape reflect.Type) (paths [][]int) {
	switch kind := shape.Kind(); {
	case reflect.PointerTo(shape).Implements(reflect.TypeFor[sealable]()):
		return [][]int{nil}
	case kind == reflect.Struct && shape != reflect.TypeFor[time.Time]():
		for field := range shape.Fields() {
			for _, path := range personalPaths(field.Type) {
				paths = append(paths, slices.Concat(field.Index, path))
			}
		}
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map || kind == reflect.Pointer:
		if personalPaths(shape.Elem()) != nil {
			panic(fmt.Sprintf("events: %s hides a Personal field: make the whole of it one Personal value", shape))
		}
	}
	return paths
}

func personalFields(event Event) (fields []sealable) {
	for _, path := range types[Name(event)].personal {
		fields = append(fields, reflect.ValueOf(event).Elem().FieldByIndex(path).Addr().Interface().(sealable))
	}
	return fields
}

// Open fills the personal fields of an event, but not of its envelope.
func Open(event Event, key *seal.Box) error {
	for _, field := range personalFields(event) {
		if err := field.Open(key); err != nil {
			return err
		}
	}
	return nil
}

// Package compact writes a struct's values without their names, which is several times quicker to read than JSON or CBOR.
// Only a type of the same Shape can read them, so it is for data that may be thrown away.
package compact

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
)

var (
	errGarbled = errors.New("the bytes are not a value of this shape")
	timeType   = reflect.TypeFor[time.Time]()
)

// Shape describes all that the encoding of a type depends on. It panics on a type that cannot be encoded.
func Shape[T any]() string { return shape(reflect.TypeFor[T]()) }

func shape(t reflect.Type) string {
	switch kind := t.Kind(); {
	case t == timeType:
		return "time"
	case kind == reflect.Array:
		return fmt.Sprint("[", t.Len(), "]", shape(t.Elem()))
	case kind == reflect.Pointer || kind == reflect.Slice:
		return kind.String() + " " + shape(t.Elem())
	case kind == reflect.Struct && t.NumField() <= 64:
		var fields []string
		for field := range t.Fields() {
			if !field.IsExported() && (!field.Anonymous || field.Type.Kind() != reflect.Struct) {
				panic(fmt.Sprintf("compact: %s.%s is not exported", t, field.Name))
			}
			fields = append(fields, field.Name+" "+shape(field.Type))
		}
		return "{" + strings.Join(fields, "; ") + "}"
	case kind >= reflect.Bool && kind <= reflect.Uint64 || kind == reflect.String:
		return kind.String()
	}
	panic(fmt.Sprintf("compact: cannot encode %s", t))
}

// Append adds a value's encoding to some bytes. A struct begins with a bit for each field that is not zero, and leaves out the others.
func Append[T any](to []byte, value *T) []byte { return put(to, reflect.ValueOf(value).Elem()) }

func put(to []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return append(binary.AppendUvarint(to, uint64(v.Len())), v.String()...)
	case kind == reflect.Bool && v.Bool():
		return append(to, 1)
	case kind == reflect.Bool:
		return append(to, 0)
	case v.CanInt():
		return binary.AppendUvarint(to, uint64(v.Int()))
	case v.CanUint():
		return binary.AppendUvarint(to, v.Uint())
	case kind == reflect.Pointer:
		return put(to, v.Elem())
	case v.Type() == timeType:
		t := v.Addr().Interface().(*time.Time)
		_, offset := t.Zone()
		for _, part := range []int64{t.Unix(), int64(t.Nanosecond()), int64(offset)} {
			to = binary.AppendUvarint(to, uint64(part))
		}
		return to
	case kind == reflect.Struct:
		var set uint64
		for i := range v.NumField() {
			if !v.Field(i).IsZero() {
				set |= 1 << i
			}
		}
		to = binary.AppendUvarint(to, set)
		for i := range v.NumField() {
			if set&(1<<i) != 0 {
				to = put(to, v.Field(i))
			}
		}
		return to
	case kind == reflect.Slice:
		to = binary.AppendUvarint(to, uint64(v.Len()))
	}
	if v.Type().Elem().Kind() == reflect.Uint8 {
		return append(to, v.Bytes()...)
	}
	for i := range v.Len() {
		to = put(to, v.Index(i))
	}
	return to
}

// Read fills in a zero value from what Append wrote. It writes through a pointer that is already set.
func Read[T any](data []byte, into *T) error {
	r := reader{rest: data}
	if r.take(reflect.ValueOf(into).Elem()); r.garbled || len(r.rest) > 0 {
		return errGarbled
	}
	return nil
}

type reader struct {
	rest    []byte
	garbled bool
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	r.garbled, r.rest = r.garbled || size <= 0, r.rest[max(size, 0):]
	return n
}

// length is never more than the bytes that are left, since each element takes at least one.
func (r *reader) length(claimed uint64) int {
	r.garbled = r.garbled || claimed > uint64(len(r.rest))
	return int(min(claimed, uint64(len(r.rest))))
}

func (r *reader) bytes(n uint64) (taken []byte) {
	size := r.length(n)
	taken, r.rest = r.rest[:size], r.rest[size:]
	return taken
}

func (r *reader) take(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		v.SetString(string(r.bytes(r.number())))
	case kind == reflect.Bool:
		v.SetBool(r.number() != 0)
	case v.CanInt():
		v.SetInt(int64(r.number()))
	case v.CanUint():
		v.SetUint(r.number())
	case kind == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		r.take(v.Elem())
	case v.Type() == timeType:
		t := time.Unix(int64(r.number()), int64(r.number())).UTC()
		if offset := int(r.number()); offset != 0 {
			t = t.In(time.FixedZone("", offset))
		}
		*v.Addr().Interface().(*time.Time) = t
	case kind == reflect.Struct:
		set := r.number()
		for i := range v.NumField() {
			if set&(1<<i) != 0 {
				r.take(v.Field(i))
			}
		}
	default:
		r.takeList(v)
	}
}

func (r *reader) takeList(v reflect.Value) {
	if v.Kind() == reflect.Slice {
		n := r.length(r.number())
		v.Set(reflect.MakeSlice(v.Type(), n, n))
	}
	if v.Type().Elem().Kind() == reflect.Uint8 {
		copy(v.Bytes(), r.bytes(uint64(v.Len())))
		return
	}
	for i := range v.Len() {
		r.take(v.Index(i))
	}
}

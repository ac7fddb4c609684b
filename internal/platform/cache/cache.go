// Package cache keeps a bounded number of values in memory, and spares the busiest when it is full.
//
// It uses otter with one pair of types, behind an interface. Go compiles a generic type again in each package
// that can reach it, and otter is so large that this would take most of the project's build time.
package cache

import (
	"time"

	"github.com/maypok86/otter/v2"
)

// Forever is the life of an entry that leaves only to make room.
const Forever time.Duration = 0

// Cache is safe for concurrent use.
type Cache[Key comparable, Value any] struct{ entries untyped }

// New returns a cache of so many entries, each of which expires so long after it was last written.
func New[Key comparable, Value any](size int, life time.Duration) Cache[Key, Value] {
	return Cache[Key, Value]{newUntyped(size, life)}
}

// Get returns a key's value, if it is there.
func (c Cache[Key, Value]) Get(key Key) (_ Value, found bool) {
	stored, _ := c.entries.GetIfPresent(key)
	value, found := stored.(Value)
	return value, found
}

// Set stores a value.
func (c Cache[Key, Value]) Set(key Key, value Value) { c.entries.Set(key, value) }

// GetOrAdd returns a key's value, which it creates if need be. Callers that race get the same one.
func (c Cache[Key, Value]) GetOrAdd(key Key, create func() Value) Value {
	if value, found := c.Get(key); found {
		return value
	}
	stored, _ := c.entries.ComputeIfAbsent(key, func() (_ any, cancel bool) { return create(), false })
	return stored.(Value)
}

// Update atomically replaces a key's value, which is zero if there was none, and returns the new one.
func (c Cache[Key, Value]) Update(key Key, change func(Value) Value) Value {
	stored, _ := c.entries.Compute(key, func(old any, _ bool) (any, otter.ComputeOp) {
		value, _ := old.(Value)
		return change(value), otter.WriteOp
	})
	return stored.(Value)
}

type untyped interface {
	GetIfPresent(key any) (any, bool)
	Set(key, value any) (any, bool)
	ComputeIfAbsent(key any, create func() (any, bool)) (any, bool)
	Compute(key any, change func(any, bool) (any, otter.ComputeOp)) (any, bool)
}

//go:noinline
func newUntyped(size int, life time.Duration) untyped {
	options := &otter.Options[any, any]{MaximumSize: size}
	if life != Forever {
		options.ExpiryCalculator = otter.ExpiryWriting[any, any](life)
	}
	return otter.Must(options)
}

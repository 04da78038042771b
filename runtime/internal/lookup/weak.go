package lookup

import (
	"maps"
	"weak"
)

// A Weak finds things by id without keeping them alive.
type Weak[T any] struct {
	items   map[uint64]weak.Pointer[T]
	sweepAt int
}

// Add gives an item an id.
func (r *Weak[T]) Add(id uint64, item *T) {
	if r.items == nil {
		r.items = make(map[uint64]weak.Pointer[T])
	}
	if len(r.items) >= r.sweepAt {
		maps.DeleteFunc(r.items, func(_ uint64, p weak.Pointer[T]) bool { return p.Value() == nil })
		r.sweepAt = 2*len(r.items) + 64
	}
	r.items[id] = weak.Make(item)
}

// Find returns the item that has an id, or nil if none has or it has been collected.
func (r *Weak[T]) Find(id uint64) *T { return r.items[id].Value() }

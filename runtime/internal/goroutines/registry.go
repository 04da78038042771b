package goroutines

import (
	"sync"
	"sync/atomic"
)

// A Registry gives some goroutines a value each.
type Registry struct {
	values sync.Map // by ID
	count  atomic.Int64
}

// Add gives the calling goroutine a value, until it calls undo.
func (r *Registry) Add(value any) (undo func()) {
	id := ID()
	outer, nested := r.values.Swap(id, value)
	r.count.Add(1)
	return func() {
		if r.count.Add(-1); nested {
			r.values.Store(id, outer)
		} else {
			r.values.Delete(id)
		}
	}
}

// Own returns the value of the calling goroutine, or nil. It takes some microseconds.
func (r *Registry) Own() any {
	value, _ := r.values.Load(ID())
	return value
}

// Len returns the number of values.
func (r *Registry) Len() int { return int(r.count.Load()) }

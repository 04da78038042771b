package engine

import (
	"cmp"
	"maps"
	"slices"
	"weak"
)

// A registry finds things by id without keeping them alive.
type registry[T any] struct {
	items   map[uint64]weak.Pointer[T]
	sweepAt int
}

func (r *registry[T]) add(id uint64, item *T) {
	if r.items == nil {
		r.items = make(map[uint64]weak.Pointer[T])
	}
	if len(r.items) >= r.sweepAt {
		maps.DeleteFunc(r.items, func(_ uint64, p weak.Pointer[T]) bool { return p.Value() == nil })
		r.sweepAt = 2*len(r.items) + 64
	}
	r.items[id] = weak.Make(item)
}

func (r *registry[T]) find(id uint64) *T { return r.items[id].Value() }

// recent is a cache that drops its least recently used entry. It goes by count
// and not by size, so that every rank drops the same one.
type recent[K comparable, V any] struct {
	limit   int
	evict   func(V)
	entries map[K]*recentEntry[V]
	clock   uint64
	last    *recentEntry[V]
	lastKey K
}

type recentEntry[V any] struct {
	value V
	used  uint64
}

func (c *recent[K, V]) get(key K, create func() V) V {
	if c.last != nil && c.lastKey == key {
		return c.last.value
	}
	e := c.entries[key]
	if e == nil {
		if c.entries == nil {
			c.entries = make(map[K]*recentEntry[V])
		} else if len(c.entries) >= c.limit {
			c.dropOlderHalf()
		}
		e = &recentEntry[V]{value: create()}
		c.entries[key] = e
	}
	c.clock++
	e.used, c.last, c.lastKey = c.clock, e, key
	return e.value
}

func (c *recent[K, V]) dropOlderHalf() {
	keys, uses := make([]K, 0, len(c.entries)), make([]uint64, 0, len(c.entries))
	for key, e := range c.entries {
		keys, uses = append(keys, key), append(uses, e.used)
	}
	for _, k := range leastFirst(uses)[:len(keys)/2] {
		if c.evict != nil {
			c.evict(c.entries[keys[k]].value)
		}
		delete(c.entries, keys[k])
	}
}

// leastFirst returns the indices of some values, in their order.
//
//go:noinline
func leastFirst(values []uint64) []int {
	order := make([]int, len(values))
	for k := range order {
		order[k] = k
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}

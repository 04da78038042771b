package lookup

import (
	"cmp"
	"slices"
)

// Recent is a cache that drops its least recently used entries. It goes by count
// and not by size, so that every rank drops the same one.
type Recent[K comparable, V any] struct {
	Limit   int
	Evict   func(V)
	entries map[K]*recentEntry[V]
	clock   uint64
	last    *recentEntry[V]
	lastKey K
}

type recentEntry[V any] struct {
	value V
	used  uint64
}

// Get returns the value of a key, which it creates if there is none.
func (c *Recent[K, V]) Get(key K, create func() V) V {
	if c.last != nil && c.lastKey == key {
		return c.last.value
	}
	e := c.entries[key]
	if e == nil {
		if c.entries == nil {
			c.entries = make(map[K]*recentEntry[V])
		} else if len(c.entries) >= c.Limit {
			c.dropOlderHalf()
		}
		e = &recentEntry[V]{value: create()}
		c.entries[key] = e
	}
	c.clock++
	e.used, c.last, c.lastKey = c.clock, e, key
	return e.value
}

func (c *Recent[K, V]) dropOlderHalf() {
	keys, uses := make([]K, 0, len(c.entries)), make([]uint64, 0, len(c.entries))
	for key, e := range c.entries {
		keys, uses = append(keys, key), append(uses, e.used)
	}
	for _, k := range leastFirst(uses)[:len(keys)/2] {
		if c.Evict != nil {
			c.Evict(c.entries[keys[k]].value)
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

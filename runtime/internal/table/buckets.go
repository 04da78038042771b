package table

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// buckets has the entries that have reached their owners: a row of sorted records for each of
// some equal ranges of hashes. Every rank has the same number of rows, which is a power of two.
//
// Only values change in place, and a row that gains a record is made anew. So a string may refer to a key in a row.
type buckets struct {
	format
	store  *engine.Store[uint64]
	lists  *engine.Share // of that
	counts []int         // of this rank's rows, as a Fenwick tree
	n      int           // of this rank's entries
}

// The entries that a row has on average: at most when the rows are made, and before they are made again.
const (
	madeLoad     = 8
	leastLoad    = 2
	greatestLoad = 12
)

// newBuckets returns empty rows that suit so many entries in all. It is collective.
func newBuckets(w *engine.World, f format, entries int) *buckets {
	each := 1 << bits.Len(uint(entries/w.Size()/madeLoad))
	store := engine.NewLists[uint64](w.Dealt(layout.Deal{N: each * w.Size()}))
	return &buckets{format: f, store: store, lists: &store.Share, counts: make([]int, each)}
}

// suits reports whether there are neither too few rows for so many entries, nor too many.
func (b *buckets) suits(entries int) bool {
	return entries <= greatestLoad*b.lists.Len() && (entries >= leastLoad*b.lists.Len() || len(b.counts) == 1)
}

func (b *buckets) rows() [][]uint64 { return element.As[[]uint64](b.lists.Data) }

// offset returns which of its owner's rows a head belongs in.
func (b *buckets) offset(head uint64) int { return rangeOf(head, b.lists.Len()) & (len(b.counts) - 1) }

// absorb adds sorted records of this rank's, and merges those whose keys it has. It returns its workspace, for the next call.
func (b *buckets) absorb(records, workspace []uint64, merge func(into, from unsafe.Pointer)) []uint64 {
	for rows := b.rows(); len(records) > 0; {
		k := b.offset(records[0])
		front, rest, added := workspace[:0], rows[k], 0
		for len(records) > 0 && b.offset(records[0]) == k {
			r := records[:b.size(records[0])]
			if at, found := b.search(rest, r[0], b.key(r)); found {
				merge(b.value(rest[at:]), b.value(r))
			} else {
				front, rest, added = append(append(front, rest[:at]...), r...), rest[at:], added+1
			}
			records = records[len(r):]
		}
		if added > 0 {
			rows[k], workspace, b.n = slices.Concat(front, rest), front, b.n+added
			for ; k < len(b.counts); k |= k + 1 {
				b.counts[k] += added
			}
		}
	}
	return workspace
}

// locate returns the row that has this rank's entry k, and how many entries come before it there.
func (b *buckets) locate(k int) (row, before int) {
	for step := len(b.counts) / 2; step > 0; step /= 2 {
		if n := b.counts[row+step-1]; n <= k {
			row, k = row+step, k-n
		}
	}
	return row, k
}

// A cursor finds this rank's entries by their indices.
type cursor struct {
	*buckets
	first int      // the index of the rank's first entry
	next  int      // that of the one after the last that was found
	row   int      // which had that
	rest  []uint64 // what follows it there
}

func (b *buckets) cursor(first int) *cursor { return &cursor{buckets: b, first: first, next: -1} }

func (c *cursor) seek(i int) record {
	rows := c.rows()
	if i == c.next && len(c.rest) == 0 {
		c.row++
		c.rest = rows[c.row]
	}
	if i != c.next || len(c.rest) == 0 {
		row, before := c.locate(i - c.first)
		for c.row, c.rest = row, rows[row]; before > 0; before-- {
			c.rest = c.rest[c.size(c.rest[0]):]
		}
	}
	r := c.rest[:c.size(c.rest[0])]
	c.next, c.rest = i+1, c.rest[len(r):]
	return r
}

package table

import (
	"slices"
	"sort"
	"weak"

	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// A set is a rank's tables. All ranks have the same ones in it, in the same order.
type set struct {
	world     *engine.World
	tables    []weak.Pointer[Store]
	unsettled bool // a block that may put has begun since the last exchange
	batched   bool // the latest block is
}

// join adds a table to its world's set, and returns that.
func join(w *engine.World, s *Store) *set {
	if w.Tables == nil {
		w.Tables = &set{world: w}
	}
	all := w.Tables.(*set)
	all.tables = append(all.tables, weak.Make(s))
	return all
}

// BeginBlock is that of [engine.Tables].
func (all *set) BeginBlock(batched, puts bool) {
	if batched {
		all.settle()
	}
	all.batched, all.unsettled = batched, all.unsettled || puts
}

// settle sends the pending entries of all tables to their owners.
//
// A fence tells the ranks which tables have any, and which the collector has taken on some rank. The program
// will not use those again on any rank, so all forget them. Once none is left, blocks pay nothing for tables.
func (all *set) settle() {
	if !all.unsettled {
		return
	}
	all.unsettled = false
	const hasPending, isCollected, kinds = 0, 1, 2
	var news []uint64
	tables := make([]*Store, len(all.tables))
	for k, p := range all.tables {
		if tables[k] = p.Value(); tables[k] == nil {
			news = append(news, uint64(k*kinds+isCollected))
		} else if !tables[k].pending.isEmpty() {
			news = append(news, uint64(k*kinds+hasPending))
		}
	}
	news = slices.Clone(all.world.PassFence(protocol.Verdict{Written: news}).Written)
	for _, word := range slices.Backward(news) {
		if k := int(word / kinds); word%kinds == isCollected {
			tables[k], all.tables = nil, slices.Delete(all.tables, k, k+1)
		} else if tables[k] != nil {
			tables[k].exchange()
		}
	}
	if len(all.tables) == 0 {
		all.world.Tables = nil
	}
}

// exchange merges the pending entries of all ranks into the buckets.
func (s *Store) exchange() {
	w := s.world
	s.pending.flush()
	offered := collective.AllSum(w.Collective("the exchange of a table's entries", s.id), []int{s.pending.n})[0]
	s.resize(s.len() + offered)
	s.buckets.lists.Change(s.trade)
	s.pending.reset()

	clear(s.starts)
	s.starts[w.Rank()+1] = s.buckets.n
	collective.AllSum(w.NewLink(), s.starts)
	for rank := range w.Size() {
		s.starts[rank+1] += s.starts[rank]
	}
	s.resize(s.len()) // many of the keys may have been the same
}

func (s *Store) trade() {
	l, slots := s.world.NewLink(), s.pending.sorted()
	unsent := make([][]uint64, l.Size())
	for rank := range unsent {
		n := sort.Search(len(slots), func(k int) bool { return rangeOf(s.pending.record(slots[k])[0], l.Size()) > rank })
		unsent[rank], slots = slots[:n], slots[n:]
	}
	var workspace []uint64
	collective.AllToAll(l, func(to int, piece []byte) ([]byte, bool) {
		piece, unsent[to] = s.pending.pack(piece, unsent[to])
		return piece, len(unsent[to]) > 0
	}, func(_ int, piece []byte) {
		workspace = s.buckets.absorb(element.AllIn[uint64](piece), workspace, s.pending.merge)
	})
}

// resize moves the records to new buckets, unless the old ones suit so many entries in all.
func (s *Store) resize(entries int) {
	old := s.buckets
	if old.suits(entries) {
		return
	}
	s.buckets = newBuckets(s.world, s.format, entries)
	move := func() {
		var workspace []uint64
		for k, row := range old.rows() {
			workspace, old.rows()[k] = s.buckets.absorb(row, workspace, s.pending.merge), nil
		}
	}
	// The new rows get a version of their own, or a quicker rank could read them before they are full.
	old.lists.Change(func() { s.buckets.lists.Change(move) })
}

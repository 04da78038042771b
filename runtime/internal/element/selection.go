package element

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Selection lists n offsets in a shard, in one of four ways.
type Selection struct {
	N      int
	Blocks []Move // from the shard, to places that follow each other
	Narrow []uint32
	Wide   []int
	Bitmap []uint64 // by position, from the word that has the shard's first

	Buffer *buffer.Buffer // that the list lies in
}

// MaxNarrow is the largest number that is kept, and travels, as 32 bits.
var MaxNarrow int64 = math.MaxUint32

// Add selects the elements of a block, in the order of its nest.
func (s *Selection) Add(offsets layout.Linear, extent layout.Extent) {
	m := Move{To: layout.Linear{First: s.N}, From: offsets, Extent: extent}
	size := 1
	for dim, n := range slices.Backward(extent[:]) {
		m.To.Step[dim], size = size, size*n
	}
	s.N, s.Blocks = s.N+size, append(s.Blocks, m.Simplified())
}

// Release returns the list's buffer, if it has one, to the pool.
func (s *Selection) Release() {
	s.Buffer.Release()
	*s = Selection{}
}

// listed yields the offsets that are not in blocks, for a shard that starts at position base.
func (s *Selection) listed(base int) iter.Seq[int] {
	return func(yield func(offset int) bool) {
		more := true
		for _, offset := range s.Narrow {
			more = more && yield(int(offset))
		}
		for _, offset := range s.Wide {
			more = more && yield(offset)
		}
		for k, word := range s.Bitmap {
			for ; word != 0; word &= word - 1 {
				more = more && yield(k<<6+bits.TrailingZeros64(word)-base&63)
			}
		}
	}
}

// Pieces cuts a selection of blocks into some that follow each other, each of fewer than 2n elements.
func (s *Selection) Pieces(n int) []Selection {
	pieces, done := []Selection{{}}, 0
	var add func(m Move)
	add = func(m Move) {
		size, outer := 1, columnDim
		for dim, trips := range m.Extent {
			if size *= trips; trips > 1 && (m.Extent[outer] == 1 || m.To.Step[dim] > m.To.Step[outer]) {
				outer = dim
			}
		}
		if size > n {
			rest := m
			rest.Extent[outer], m.Extent[outer] = (m.Extent[outer]+1)/2, m.Extent[outer]/2
			rest.To.First += m.Extent[outer] * m.To.Step[outer]
			rest.From.First += m.Extent[outer] * m.From.Step[outer]
			add(m)
			add(rest)
			return
		}
		if last := pieces[len(pieces)-1].N; last >= n {
			pieces, done = append(pieces, Selection{}), done+last
		}
		last := &pieces[len(pieces)-1]
		m.To.First -= done
		last.N, last.Blocks = last.N+size, append(last.Blocks, m)
	}
	for _, m := range s.Blocks {
		add(m)
	}
	return pieces
}

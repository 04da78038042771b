package element

import (
	"iter"
	"math"
	"math/bits"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A Selection lists n ascending offsets in a shard, in one of four ways.
type Selection struct {
	N        int
	Segments []span.Segment
	Narrow   []uint32
	Wide     []int
	Bitmap   []uint64 // by position, from the word that has the shard's first

	Buffer *buffer.Buffer // that the list lies in
}

// MaxNarrow is the largest number that is kept, and travels, as 32 bits.
var MaxNarrow int64 = math.MaxUint32

// SelectSegments returns the selection of some ascending segments.
func SelectSegments(segments []span.Segment) Selection {
	s := Selection{Segments: segments}
	for _, segment := range segments {
		s.N += segment.N
	}
	return s
}

// Release returns the list's buffer, if it has one, to the pool.
func (s *Selection) Release() {
	s.Buffer.Release()
	*s = Selection{}
}

// stretches yields the offset and length of each of the selected runs of a shard that starts at position base.
func (s *Selection) stretches(base int) iter.Seq2[int, int] {
	return func(yield func(offset, n int) bool) {
		more := true
		for _, offset := range s.Narrow {
			more = more && yield(int(offset), 1)
		}
		for _, offset := range s.Wide {
			more = more && yield(offset, 1)
		}
		for k, word := range s.Bitmap {
			for ; word != 0; word &= word - 1 {
				more = more && yield(k<<6+bits.TrailingZeros64(word)-base&63, 1)
			}
		}
		for _, segment := range s.Segments {
			more = more && yield(segment.Offset, segment.N)
		}
	}
}

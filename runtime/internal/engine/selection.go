package engine

import (
	"iter"
	"math"
	"math/bits"

	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A selection lists n ascending offsets in a share, in one of four ways.
type selection struct {
	n        int
	segments []span.Segment
	narrow   []uint32
	wide     []int
	bitmap   []uint64 // by position, from the word that has the share's first

	request *node.Buffer // that the list lies in
}

// The ways that a request lists its offsets, which its flag tells apart.
const (
	asSegment uint32 = iota
	asNarrow
	asWide
	asBitmap
)

// maxNarrow is the largest number that is kept, and travels, as 32 bits.
var maxNarrow int64 = math.MaxUint32

func selectSegments(segments []span.Segment) selection {
	s := selection{segments: segments}
	for _, segment := range segments {
		s.n += segment.N
	}
	return s
}

// selectionIn takes over a request.
func selectionIn(request *node.Buffer) (s selection) {
	switch headerOf[envelope](request).flag {
	case asSegment:
		s = selectSegments(payloadOf[span.Segment, envelope](request))
	case asNarrow:
		s.narrow = payloadOf[uint32, envelope](request)
	case asWide:
		s.wide = payloadOf[int, envelope](request)
	case asBitmap:
		s.bitmap = payloadOf[uint64, envelope](request)
		for _, word := range s.bitmap {
			s.n += bits.OnesCount64(word)
		}
	}
	s.n, s.request = s.n+len(s.narrow)+len(s.wide), request
	return s
}

func (s *selection) release() {
	s.request.Release()
	*s = selection{}
}

// stretches yields the offset and length of each of the selected runs of a share that starts at position base.
func (s *selection) stretches(base int) iter.Seq2[int, int] {
	return func(yield func(offset, n int) bool) {
		more := true
		for _, offset := range s.narrow {
			more = more && yield(int(offset), 1)
		}
		for _, offset := range s.wide {
			more = more && yield(offset, 1)
		}
		for k, word := range s.bitmap {
			for ; word != 0; word &= word - 1 {
				more = more && yield(k<<6+bits.TrailingZeros64(word)-base&63, 1)
			}
		}
		for _, segment := range s.segments {
			more = more && yield(segment.Offset, segment.N)
		}
	}
}

// pick copies the selected elements of s.
func (s *Share) pick(into Items, elements *selection) {
	s.form.mover.pick(into, s.data, *elements, s.Base)
}

func (s *Share) pack(at stamp, elements selection) *node.Buffer {
	if s.form.row != nil {
		rows := s.form.make(elements.n)
		s.pick(rows, &elements)
		return s.form.encodeRows(at, As[Items](rows))
	}
	b, values := s.form.message(at, elements.n)
	s.pick(values, &elements)
	return b
}

package engine

import (
	"math/bits"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/span"
)

// The ways that a request lists its offsets, which its flag tells apart.
const (
	asSegment uint32 = iota
	asNarrow
	asWide
	asBitmap
)

// selectionIn takes over a request.
func selectionIn(request *buffer.Buffer) (s element.Selection) {
	switch headerOf[envelope](request).flag {
	case asSegment:
		s = element.SelectSegments(payloadOf[span.Segment, envelope](request))
	case asNarrow:
		s.Narrow = payloadOf[uint32, envelope](request)
	case asWide:
		s.Wide = payloadOf[int, envelope](request)
	case asBitmap:
		s.Bitmap = payloadOf[uint64, envelope](request)
		for _, word := range s.Bitmap {
			s.N += bits.OnesCount64(word)
		}
	}
	s.N, s.Buffer = s.N+len(s.Narrow)+len(s.Wide), request
	return s
}

package schedule

import (
	"math/bits"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// An Encoding is one of the ways that a request lists its offsets.
type Encoding uint32

const (
	asSegment Encoding = iota
	asNarrow
	asWide
	asBitmap
)

// A segment is n adjacent elements of a shard.
type segment struct{ offset, n int }

// Request returns the part of the table that starts at slot lo, and the message that
// asks its owner for it, after a header of so many bytes that the caller fills in.
func (d *Demand) Request(array *layout.Layout, header, lo int) (Part, *buffer.Buffer, Encoding) {
	owner, _ := array.Holder(d.at(lo))
	base, end := array.Bases()[owner], array.Bases()[owner+1]
	hi := d.below(end)
	b, how := d.encode(header, lo, hi, base, end)
	return Part{Owner: owner, From: owner, Lo: lo, Hi: hi}, b, how
}

// encode returns the shortest message that asks for the slots lo..hi-1, which
// are those of the shard that has the positions base..end-1.
func (d *Demand) encode(header, lo, hi, base, end int) (*buffer.Buffer, Encoding) {
	first, last := d.at(lo), d.at(hi-1)
	switch words := last>>6 - base>>6 + 1; {
	case last-first == hi-1-lo && (hi-lo)*element.SizeOf[uint32]() > element.SizeOf[segment]():
		b, only := element.WithHeader[segment](header, 1)
		only[0] = segment{offset: first - base, n: hi - lo}
		return b, asSegment
	case d.bitmap.Items != nil && 2*words < hi-lo:
		b, bitmap := element.WithHeader[uint64](header, words)
		copy(bitmap, d.bitmap.Items[base>>6:])
		bitmap[0] &^= 1<<(base&63) - 1
		bitmap[words-1] &= 2<<(last&63) - 1
		return b, asBitmap
	case int64(end-base) > element.MaxNarrow:
		return listOffsets[int](d, header, lo, hi, base), asWide
	}
	return listOffsets[uint32](d, header, lo, hi, base), asNarrow
}

func listOffsets[O int | uint32](d *Demand, header, lo, hi, base int) *buffer.Buffer {
	b, offsets := element.WithHeader[O](header, hi-lo)
	if d.bitmap.Items == nil {
		for k, position := range d.sorted.Items[lo:hi] {
			offsets[k] = O(position - base)
		}
		return b
	}
	at := base >> 6
	word := d.bitmap.Items[at] &^ (1<<(base&63) - 1)
	for k := range offsets {
		for word == 0 {
			at++
			word = d.bitmap.Items[at]
		}
		offsets[k] = O(at<<6 + bits.TrailingZeros64(word) - base)
		word &= word - 1
	}
	return b
}

// SelectionIn takes over a request whose header has so many bytes.
func SelectionIn(request *buffer.Buffer, header int, how Encoding) (s element.Selection) {
	switch list := request.Bytes[header:]; how {
	case asSegment:
		only := element.AllIn[segment](list)[0]
		s.N, s.Blocks = only.n, []element.Move{element.Row(0, only.offset, 1, only.n)}
	case asNarrow:
		s.Narrow = element.AllIn[uint32](list)
	case asWide:
		s.Wide = element.AllIn[int](list)
	case asBitmap:
		s.Bitmap = element.AllIn[uint64](list)
		for _, word := range s.Bitmap {
			s.N += bits.OnesCount64(word)
		}
	}
	s.N, s.Buffer = s.N+len(s.Narrow)+len(s.Wide), request
	return s
}

package engine

import (
	"math"
	"math/bits"
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A demand is the distinct positions that a rank wants of an array. Each has
// its slot in a table: the number of lesser ones.
type demand struct {
	n int

	// Either a list,
	sorted element.Pooled[int]
	// or a bit for each position, and the slot of each word's first.
	bitmap element.Pooled[uint64]
	before element.Pooled[uint32]
}

// wordsPerRead is how large a bitmap may be and still cost less than sorting.
const wordsPerRead = 4

// number finds the demand of some reads, and replaces their positions by slots.
func (d *demand) number(wants []Wants, length int) {
	reads := 0
	for k := range wants {
		reads += len(wants[k].narrow.Items)
	}
	if reads > 0 && length/64 <= wordsPerRead*reads {
		d.numberByBitmap(wants, length)
	} else {
		d.numberBySorting(wants)
	}
}

func (d *demand) openBitmap(length int) {
	d.bitmap.Resize(length/64 + 1)
	clear(d.bitmap.Items)
}

// everything demands all of an array, so that a position is its own slot.
func (d *demand) everything(length int) {
	d.openBitmap(length)
	for k := range length / 64 {
		d.bitmap.Items[k] = math.MaxUint64
	}
	d.bitmap.Items[length/64] = 1<<(length%64) - 1
	d.countBitmap()
}

// mark takes four at a time for the reason that planStrip does.
func mark[P uint16 | uint32](bitmap []uint64, positions []P) {
	for ; len(positions) >= 4; positions = positions[4:] {
		a, b, c, d := positions[0], positions[1], positions[2], positions[3]
		bitmap[a>>6] |= 1 << (a & 63)
		bitmap[b>>6] |= 1 << (b & 63)
		bitmap[c>>6] |= 1 << (c & 63)
		bitmap[d>>6] |= 1 << (d & 63)
	}
	for _, position := range positions {
		bitmap[position>>6] |= 1 << (position & 63)
	}
}

func (d *demand) countBitmap() {
	d.before.Resize(len(d.bitmap.Items))
	n := 0
	for k, word := range d.bitmap.Items {
		d.before.Items[k] = uint32(n)
		n += bits.OnesCount64(word)
	}
	d.n = n
}

func (d *demand) numberByBitmap(wants []Wants, length int) {
	d.openBitmap(length)
	for k := range wants {
		mark(d.bitmap.Items, wants[k].narrow.Items)
	}
	if d.countBitmap(); d.n == length {
		return
	}
	bitmap, before := d.bitmap.Items, d.before.Items[:len(d.bitmap.Items)]
	for k := range wants {
		slots := wants[k].narrow.Items
		for m, position := range slots {
			slots[m] = before[position>>6] + uint32(bits.OnesCount64(bitmap[position>>6]&(1<<(position&63)-1)))
		}
	}
}

func (d *demand) numberBySorting(wants []Wants) {
	for k := range wants {
		for m := range wants[k].len() {
			d.sorted.Add(wants[k].position(m))
		}
	}
	slices.Sort(d.sorted.Items)
	d.sorted.Items = slices.Compact(d.sorted.Items)
	d.n = len(d.sorted.Items)
	for k := range wants {
		w := &wants[k]
		w.narrow.Resize(w.len())
		for m := range w.narrow.Items {
			w.narrow.Items[m] = uint32(d.below(w.position(m)))
		}
		w.wide.Release()
	}
}

// below returns how many of the positions are less than one.
func (d *demand) below(position int) int {
	if d.bitmap.Items == nil {
		n, _ := slices.BinarySearch(d.sorted.Items, position)
		return n
	}
	return int(d.before.Items[position>>6]) + bits.OnesCount64(d.bitmap.Items[position>>6]&(1<<(position&63)-1))
}

// at returns the position that has a slot.
func (d *demand) at(slot int) int {
	if d.bitmap.Items == nil {
		return d.sorted.Items[slot]
	}
	next, _ := slices.BinarySearch(d.before.Items, uint32(slot+1))
	word := d.bitmap.Items[next-1]
	for range slot - int(d.before.Items[next-1]) {
		word &= word - 1
	}
	return (next-1)<<6 + bits.TrailingZeros64(word)
}

// request returns the shortest message that asks for the slots lo..hi-1, which
// are those of the share that has the positions base..end-1.
func (d *demand) request(header envelope, lo, hi, base, end int) *buffer.Buffer {
	first, last := d.at(lo), d.at(hi-1)
	switch words := last>>6 - base>>6 + 1; {
	case last-first == hi-1-lo && (hi-lo)*element.SizeOf[uint32]() > element.SizeOf[span.Segment]():
		header.flag = asSegment
		b, segment := newMessage[span.Segment](header, 1)
		segment[0] = span.Segment{Offset: first - base, N: hi - lo}
		return b
	case d.bitmap.Items != nil && 2*words < hi-lo:
		header.flag = asBitmap
		b, bitmap := newMessage[uint64](header, words)
		copy(bitmap, d.bitmap.Items[base>>6:])
		bitmap[0] &^= 1<<(base&63) - 1
		bitmap[words-1] &= 2<<(last&63) - 1
		return b
	case int64(end-base) > element.MaxNarrow:
		header.flag = asWide
		return listOffsets[int](d, header, lo, hi, base)
	}
	header.flag = asNarrow
	return listOffsets[uint32](d, header, lo, hi, base)
}

func listOffsets[O int | uint32](d *demand, header envelope, lo, hi, base int) *buffer.Buffer {
	b, offsets := newMessage[O](header, hi-lo)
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

func (d *demand) release() {
	d.sorted.Release()
	d.bitmap.Release()
	d.before.Release()
	d.n = 0
}

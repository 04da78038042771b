package schedule

import (
	"math"
	"math/bits"
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
)

// A Demand is the distinct positions that a rank wants of an array. Each has
// its slot in a table: the number of lesser ones.
type Demand struct {
	N int

	// Either a list,
	sorted element.Pooled[int]
	// or a bit for each position, and the slot of each word's first.
	bitmap element.Pooled[uint64]
	before element.Pooled[uint32]
}

// wordsPerRead is how large a bitmap may be and still cost less than sorting.
const wordsPerRead = 4

// number finds the demand of some reads, and replaces their positions by slots.
func (d *Demand) number(wants []Wants, length int) {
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

func (d *Demand) openBitmap(length int) {
	d.bitmap.Resize(length/64 + 1)
	clear(d.bitmap.Items)
}

// everything demands all of an array, so that a position is its own slot.
func (d *Demand) everything(length int) {
	d.openBitmap(length)
	fill(d.bitmap.Items, length)
	d.countBitmap()
}

// fill sets the first n bits.
func fill(bitmap []uint64, n int) {
	for k := range n / 64 {
		bitmap[k] = math.MaxUint64
	}
	if n%64 > 0 {
		bitmap[n/64] = 1<<(n%64) - 1
	}
}

func ones(bitmap []uint64) (n int) {
	for _, word := range bitmap {
		n += bits.OnesCount64(word)
	}
	return n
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

func (d *Demand) countBitmap() {
	d.before.Resize(len(d.bitmap.Items))
	n := 0
	for k, word := range d.bitmap.Items {
		d.before.Items[k] = uint32(n)
		n += bits.OnesCount64(word)
	}
	d.N = n
}

func (d *Demand) numberByBitmap(wants []Wants, length int) {
	d.openBitmap(length)
	for k := range wants {
		mark(d.bitmap.Items, wants[k].narrow.Items)
	}
	if d.countBitmap(); d.N == length {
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

func (d *Demand) numberBySorting(wants []Wants) {
	for k := range wants {
		for m := range wants[k].len() {
			d.sorted.Add(wants[k].position(m))
		}
	}
	slices.Sort(d.sorted.Items)
	d.sorted.Items = slices.Compact(d.sorted.Items)
	d.N = len(d.sorted.Items)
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
func (d *Demand) below(position int) int {
	if d.bitmap.Items == nil {
		n, _ := slices.BinarySearch(d.sorted.Items, position)
		return n
	}
	return int(d.before.Items[position>>6]) + bits.OnesCount64(d.bitmap.Items[position>>6]&(1<<(position&63)-1))
}

// at returns the position that has a slot.
func (d *Demand) at(slot int) int {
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

// DemandOf returns the demand for some ascending positions, which it does not copy.
func DemandOf(positions []int) Demand {
	return Demand{N: len(positions), sorted: element.Pooled[int]{Items: positions}}
}

func (d *Demand) release() {
	d.sorted.Release()
	d.bitmap.Release()
	d.before.Release()
	d.N = 0
}

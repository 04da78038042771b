package engine

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
)

// Wants records the elements that one read will ask for, in order.
type Wants struct {
	layout    *layout.Layout
	positions pooled[int]
}

// Add records an element, and panics if it is out of range.
func (w *Wants) Add(i, j, k int) { w.positions.add(w.layout.Position(i, j, k)) }

// An inspection says where in a table each read finds its values.
type inspection struct {
	slots []pooled[uint32] // by read

	// failure is a panic of the inspector, which ran ahead of the threads. It
	// is reported only if no thread fails on the way there.
	failure error
}

// inspect runs an inspector, and returns the distinct positions that it
// wanted, in ascending order.
func (in *inspection) inspect(x *Exec, array *layout.Layout, reads int, inspector func([]Wants)) (distinct pooled[int]) {
	wants := make([]Wants, reads)
	for k := range wants {
		wants[k].layout = array
	}
	func() {
		defer func() {
			if value := recover(); value != nil {
				in.failure = threadFailure(x.domain.space, x.Thread.ID, value)
			}
		}()
		inspector(wants)
	}()
	x.Thread.ID = unknownThread

	total := 0
	in.slots = make([]pooled[uint32], reads)
	for k := range wants {
		total += len(wants[k].positions.items)
		in.slots[k].resize(len(wants[k].positions.items))
		defer wants[k].positions.release()
	}
	if array.Len()/64 <= total {
		distinct = in.numberByBitmap(wants, array.Len())
	} else {
		distinct = in.numberBySorting(wants)
	}
	if int64(len(distinct.items)) > math.MaxUint32 {
		panic(errors.New("par: one rank's threads read more than 2^32 distinct elements through one arc"))
	}
	return distinct
}

func (in *inspection) numberByBitmap(wants []Wants, length int) (distinct pooled[int]) {
	type word struct{ bits, before uint64 }
	var bitmap pooled[word]
	defer bitmap.release()
	bitmap.resize(length/64 + 1)
	words := bitmap.items
	clear(words)
	for k := range wants {
		for _, position := range wants[k].positions.items {
			words[position>>6].bits |= 1 << (position & 63)
		}
	}
	count := 0
	for k := range words {
		words[k].before = uint64(count)
		count += bits.OnesCount64(words[k].bits)
	}
	distinct.resize(count)
	for k, w := range words {
		for rest := w.bits; rest != 0; rest &= rest - 1 {
			distinct.items[w.before] = k<<6 | bits.TrailingZeros64(rest)
			w.before++
		}
	}
	for k := range wants {
		slots := in.slots[k].items
		for n, position := range wants[k].positions.items {
			w := words[position>>6]
			slots[n] = uint32(w.before) + uint32(bits.OnesCount64(w.bits&(1<<(position&63)-1)))
		}
	}
	return distinct
}

func (in *inspection) numberBySorting(wants []Wants) (distinct pooled[int]) {
	for k := range wants {
		for _, position := range wants[k].positions.items {
			distinct.add(position)
		}
	}
	slices.Sort(distinct.items)
	distinct.items = slices.Compact(distinct.items)
	for k := range wants {
		for n, position := range wants[k].positions.items {
			slot, _ := slices.BinarySearch(distinct.items, position)
			in.slots[k].items[n] = uint32(slot)
		}
	}
	return distinct
}

// Slots returns the places in the table of one read's values.
func (in *inspection) Slots(read int) []uint32 { return in.slots[read].items }

func (in *inspection) release() {
	for k := range in.slots {
		in.slots[k].release()
	}
}

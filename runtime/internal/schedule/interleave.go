package schedule

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
)

// A row of a sparse product is a chain of additions, each of which waits for the
// one before. Four rows at once keep the processor busy, and give the same bits.
// So a schedule that is used again has its rows sorted by length, a panel at a
// time, and each four of them interleaved as far as the shortest goes.
//
// The product waits mostly for its matrix, so the slots are packed, at the start of the
// room that their panel had. If they lie close together, as in a band or a short vector, they
// take 16 bits. If each row of a four reads the elements after those of the row
// before, as along a line of a grid, only the first row keeps its slots.

// panelRows is how many rows are sorted, and summed, together.
const panelRows = 256

// An interleaving is how a read's slots and kept values are divided into rows.
type interleaving struct {
	lengths  element.Pooled[uint32]  // of the rows, as their first use finds them
	order    element.Pooled[uint8]   // of each panel's rows, once they are interleaved
	packings element.Pooled[packing] // by panel
	total    int                     // of the lengths
	hopeless bool                    // it has no gain
	sums     []float64               // of the present panel
}

// A packing is how a panel keeps its slots.
type packing struct {
	adjacent uint64 // a bit for each four that keeps only its first row's
	base     uint32 // what they count from, if they are short
	short    bool
}

// A panel is some rows that are interleaved together.
type panel struct {
	lengths []uint32
	order   []uint8
	*packing
}

func (v *interleaving) interleaved() bool { return v.order.Items != nil }

func (v *interleaving) releaseInterleaving() {
	v.lengths.Release()
	v.order.Release()
	v.packings.Release()
	v.total = 0
}

func (v *interleaving) panelAt(row int) panel {
	end := min(row+panelRows, len(v.lengths.Items))
	return panel{v.lengths.Items[row:end], v.order.Items[row:end], &v.packings.Items[row/panelRows]}
}

// interleave puts the slots and the kept values in the order in which they are summed.
func (w *Wants) interleave(valueSize int) {
	rows := len(w.lengths.Items)
	w.order.Resize(rows)
	w.packings.Resize((rows + panelRows - 1) / panelRows)
	w.sums = make([]float64, panelRows)
	w.rearrange(valueSize, true)
}

// plainRows undoes interleave, and forgets the rows.
func (w *Wants) plainRows(valueSize int) {
	if w.interleaved() {
		w.rearrange(valueSize, false)
	}
	w.releaseInterleaving()
}

// deinterleave puts a read's slots back in the order of its threads, for good.
func (g Gathered) deinterleave(read int) {
	if w := &g.wants[read]; w.interleaved() {
		w.plainRows(g.table.shard.Type.Size)
		w.hopeless = true
	}
}

func (w *Wants) rearrange(valueSize int, forward bool) {
	if valueSize == 4 {
		rearrange(w, element.ValuesIn[uint32](w.kept.Items, w.len()), forward)
	} else {
		rearrange(w, element.ValuesIn[uint64](w.kept.Items, w.len()), forward)
	}
}

func rearrange[T any](w *Wants, kept []T, forward bool) {
	var oldSlots element.Pooled[uint32]
	var oldKept element.Pooled[T]
	defer oldSlots.Release()
	defer oldKept.Release()
	slots := w.narrow.Items
	for row := 0; row < len(w.lengths.Items); row += panelRows {
		p := w.panelAt(row)
		var starts [panelRows + 1]int
		for k, length := range p.lengths {
			starts[k+1] = starts[k] + int(length)
		}
		n := starts[len(p.lengths)]
		oldSlots.Resize(n)
		oldKept.Resize(n)
		copy(oldSlots.Items, slots)
		if copy(oldKept.Items, kept); forward {
			p.plan(starts[:], oldSlots.Items)
		}
		next, packed, slot := 0, 0, uint32(0)
		p.walk(starts[:], func(plain int, implied bool) {
			if forward {
				if kept[next] = oldKept.Items[plain]; !implied {
					p.pack(slots, packed, oldSlots.Items[plain])
				}
			} else {
				if slot++; !implied {
					slot = p.unpack(oldSlots.Items, packed)
				}
				kept[plain], slots[plain] = oldKept.Items[next], slot
			}
			if next++; !implied {
				packed++
			}
		})
		kept, slots = kept[n:], slots[n:]
	}
}

// plan sorts the rows, whose slots have some starts, and chooses their packing.
func (p panel) plan(starts []int, slots []uint32) {
	for k := range p.order {
		p.order[k] = uint8(k)
	}
	slices.SortStableFunc(p.order, func(a, b uint8) int { return cmp.Compare(p.lengths[a], p.lengths[b]) })
	if *p.packing = (packing{}); len(slots) > 0 {
		p.base = slices.Min(slots)
		p.short = slices.Max(slots)-p.base <= math.MaxUint16
	}
	for n := range len(p.order) / 4 {
		rows, k, end := p.order[4*n:], 0, 4*p.common(n)
		for k < end && slots[starts[rows[k%4]]+k/4] == slots[starts[rows[0]]+k/4]+uint32(k%4) {
			k++
		}
		if k == end && end > 0 {
			p.adjacent |= 1 << n
		}
	}
}

func (p *packing) pack(slots []uint32, k int, slot uint32) {
	if p.short {
		element.Recast[uint16](slots)[k] = uint16(slot - p.base)
	} else {
		slots[k] = slot
	}
}

func (p *packing) unpack(slots []uint32, k int) uint32 {
	if p.short {
		return p.base + uint32(element.Recast[uint16](slots)[k])
	}
	return slots[k]
}

// walk visits the entries in the order in which they are summed, with the places that they have
// in plain rows. The slot of an implied one is that of the one before it, plus one.
func (p panel) walk(starts []int, visit func(plain int, implied bool)) {
	passes := p.passes()
	for pass := range 1 << passes {
		for n := range len(p.order) / 4 {
			rows, first, adjacent := p.order[4*n:], p.common(n)>>passes*pass, p.adjacent>>n&1 != 0
			for k := range 4 * inPass(p.common(n), passes, pass) {
				visit(starts[rows[k%4]]+first+k/4, adjacent && k%4 != 0)
			}
		}
	}
	for place, row := range p.order {
		k := 0
		if place|3 < len(p.order) {
			k = p.common(place / 4)
		}
		for ; k < int(p.lengths[row]); k++ {
			visit(starts[row]+k, false)
		}
	}
}

// common returns the length of the shortest row of a four.
func (p panel) common(four int) int { return int(p.lengths[p.order[4*four]]) }

// passes returns the logarithm of the number of passes over the interleaved rows.
// Columns mostly ascend, so that a pass reads a part of the table, which stays in the first cache.
func (p panel) passes() uint {
	const leastPerPass, mostPasses = 16, 16
	return uint(bits.Len32(min(p.lengths[p.order[len(p.order)/2]]/leastPerPass, mostPasses) / 2))
}

// inPass returns how many entries of each row a pass takes, if the rows have so many in common.
func inPass(common int, passes uint, pass int) int {
	if pass == 1<<passes-1 {
		return common - common>>passes*pass
	}
	return common >> passes
}

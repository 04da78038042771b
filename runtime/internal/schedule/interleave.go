package schedule

import (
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
// The product waits mostly for its matrix, so a panel is packed, at the start of the room that it had.
//
//   - If its slots lie close together, as in a band or a short vector, they take 16 bits.
//   - If each row of a four reads the elements after those of the row before, as
//     along a line of a grid, only the first row keeps its slots.
//   - A step is one entry of each row of a four. If most steps have the same
//     values as another, as on a uniform mesh, those are kept once.

// panelRows is how many rows are sorted, and summed, together.
const panelRows = 256

// An interleaving is how a read's slots and kept values are divided into rows.
type interleaving struct {
	lengths  element.Pooled[uint32] // of the rows, as their first use finds them
	panels   element.Pooled[panel]  // once they are interleaved
	total    int                    // of the lengths
	hopeless bool                   // it has no gain
	sums     []float64              // of the present panel
}

// A panel is the order and the packing of some rows.
type panel struct {
	rows, entries, steps int

	// With 2^passes passes over the fours, each reads a part of the table, since columns mostly ascend.
	passes uint
	// If it is not 0, the values are so many distinct steps, then the number of each step
	// among those, in 16 bits, and then, in their usual place, what is left of the rows.
	distinct int

	adjacent, uneven uint64 // by four: only its first row has slots; its rows differ in length
	base             uint32 // what the slots count from, if they are short
	short            bool

	common [panelRows / 4]uint32 // by four, the length of its shortest row
	order  [panelRows]uint8
}

func (v *interleaving) interleaved() bool { return v.panels.Items != nil }

func (v *interleaving) releaseInterleaving() {
	v.lengths.Release()
	v.panels.Release()
	v.total = 0
}

// hasRows reports whether a use has found the rows, and they are yet to be interleaved.
func (w *Wants) hasRows() bool {
	return !w.interleaved() && !w.hopeless && w.total == w.len() && w.total > 0
}

// interleave puts the slots and the kept values in the order in which they are summed.
// They are not staged, but may be afterwards.
func (w *Wants) interleave(valueSize int) {
	w.panels.Resize((len(w.lengths.Items) + panelRows - 1) / panelRows)
	w.sums = make([]float64, panelRows)
	w.rearrange(valueSize, true)
}

// deinterleave puts a read's slots back in the order of its threads, for good.
func (g Gathered) deinterleave(read int) {
	if w := &g.wants[read]; w.interleaved() {
		w.rearrange(g.table.shard.Type.Size, false)
		w.releaseInterleaving()
		w.hopeless, g.frozen = true, g.frozen || w.windows > 0
	}
}

func (w *Wants) rearrange(valueSize int, forward bool) {
	if valueSize == 4 {
		rearrange(w, element.ValuesIn[uint32](w.kept.Items, w.len()), forward)
	} else {
		rearrange(w, element.ValuesIn[uint64](w.kept.Items, w.len()), forward)
	}
}

func rearrange[T uint32 | uint64](w *Wants, kept []T, forward bool) {
	var oldSlots element.Pooled[uint32]
	var oldKept element.Pooled[T]
	defer oldSlots.Release()
	defer oldKept.Release()
	slots := w.narrow.Items
	for number := range w.panels.Items {
		p, lengths := &w.panels.Items[number], w.lengths.Items[number*panelRows:]
		lengths = lengths[:min(len(lengths), panelRows)]
		var starts [panelRows + 1]int
		for k, length := range lengths {
			starts[k+1] = starts[k] + int(length)
		}
		n := starts[len(lengths)]
		oldSlots.Resize(n)
		oldKept.Resize(n)
		copy(oldSlots.Items, slots)
		if copy(oldKept.Items, kept); forward {
			if p.plan(lengths, starts[:]); w.tableLen == 0 { // staging needs them as they are
				p.planSlots(starts[:], oldSlots.Items)
			}
		} else if p.distinct > 0 {
			for step, number := range numbersIn(p, kept) {
				copy(oldKept.Items[4*step:], kept[4*int(number):][:4])
			}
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
		if forward {
			keepOnce(p, kept, oldKept.Items, element.Recast[uint16](oldSlots.Items))
		}
		kept, slots = kept[n:], slots[n:]
	}
}

// plan sorts some rows, whose entries have some starts.
func (p *panel) plan(lengths []uint32, starts []int) {
	const leastPerPass, mostPasses = 16, 16
	*p = panel{rows: len(lengths), entries: starts[len(lengths)]}
	var keys [panelRows]uint64
	for k, length := range lengths {
		keys[k] = uint64(length)<<8 | uint64(k)
	}
	slices.Sort(keys[:p.rows])
	for k, key := range keys[:p.rows] {
		p.order[k] = uint8(key)
	}
	p.passes = uint(bits.Len32(min(lengths[p.order[p.rows/2]]/leastPerPass, mostPasses) / 2))
	for n := range p.rows / 4 {
		if p.common[n] = lengths[p.order[4*n]]; lengths[p.order[4*n+3]] != p.common[n] {
			p.uneven |= 1 << n
		}
		p.steps += int(p.common[n])
	}
}

// planSlots chooses how they are packed.
func (p *panel) planSlots(starts []int, slots []uint32) {
	if len(slots) > 0 {
		p.base = slices.Min(slots)
		p.short = slices.Max(slots)-p.base <= math.MaxUint16
	}
	for n := range p.rows / 4 {
		rows, k, end := p.order[4*n:], 0, 4*int(p.common[n])
		for k < end && slots[starts[rows[k%4]]+k/4] == slots[starts[rows[0]]+k/4]+uint32(k%4) {
			k++
		}
		if k == end && end > 0 {
			p.adjacent |= 1 << n
		}
	}
}

// keepOnce packs the values of a panel's steps if that at least halves them. It
// compares bits, and finds most repetitions. It needs room for values and for numbers.
func keepOnce[T uint32 | uint64](p *panel, kept, distinct []T, numbers []uint16) {
	var latest [256]uint16 // by hash
	n := 0
	for step := range p.steps {
		values := [4]T(kept[4*step:])
		const odd = 0x9e3779b97f4a7c15
		mixed := uint64(values[0]) ^ bits.RotateLeft64(uint64(values[1]), 17) ^ bits.RotateLeft64(uint64(values[2]), 34) ^ bits.RotateLeft64(uint64(values[3]), 51)
		number := &latest[mixed*odd>>56]
		if n == 0 || [4]T(distinct[4*int(*number):]) != values {
			if n >= p.steps/2 || n > math.MaxUint16 {
				return
			}
			copy(distinct[4*n:], values[:])
			*number, n = uint16(n), n+1
		}
		numbers[step] = *number
	}
	p.distinct = n
	copy(kept, distinct[:4*n])
	copy(numbersIn(p, kept), numbers)
}

// numbersIn returns those of the steps, if the panel keeps its values once.
func numbersIn[T any](p *panel, kept []T) []uint16 {
	return element.Recast[uint16](kept[4*p.distinct:])[:p.steps]
}

func (p *panel) pack(slots []uint32, k int, slot uint32) {
	if p.short {
		element.Recast[uint16](slots)[k] = uint16(slot - p.base)
	} else {
		slots[k] = slot
	}
}

func (p *panel) unpack(slots []uint32, k int) uint32 {
	if p.short {
		return p.base + uint32(element.Recast[uint16](slots)[k])
	}
	return slots[k]
}

// walk visits the entries in the order in which they are summed, with the places that they have
// in plain rows. The slot of an implied one is that of the one before it, plus one.
func (p *panel) walk(starts []int, visit func(plain int, implied bool)) {
	for pass := range 1 << p.passes {
		for n := range p.rows / 4 {
			rows, first, adjacent := p.order[4*n:], int(p.common[n])>>p.passes*pass, p.adjacent>>n&1 != 0
			for k := range 4 * p.stepsIn(n, pass) {
				visit(starts[rows[k%4]]+first+k/4, adjacent && k%4 != 0)
			}
		}
	}
	for place, row := range p.order[:p.rows] {
		for plain := starts[row] + int(p.common[place/4]); plain < starts[int(row)+1]; plain++ {
			visit(plain, false)
		}
	}
}

// stepsIn returns how many a four has in a pass.
func (p *panel) stepsIn(four, pass int) int {
	common := int(p.common[four])
	if pass == 1<<p.passes-1 {
		return common - common>>p.passes*pass
	}
	return common >> p.passes
}

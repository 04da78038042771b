package schedule

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/vector"
)

// Dots adds up, row by row, the products of a read's values and what was kept with them.
type Dots struct {
	// Sums are those of a panel's rows, from zero. The caller may take them in place of
	// calling Add, and counts them in Taken. The same indices come in the same rows.
	Sums  []float64
	Taken int

	gathered  Gathered
	read      int
	table     element.Items
	loaded    int // slots
	row, next int // after Sums
}

// Dots returns the sums of a read of floats, after Wait.
func (g Gathered) Dots(read int) Dots {
	w := &g.wants[read]
	if !w.interleaved() && !w.hopeless && w.windows == 0 && w.total == w.len() && w.total > 0 {
		w.interleave(g.table.shard.Type.Size)
	} else if !w.interleaved() {
		w.lengths.Items, w.total = w.lengths.Items[:0], 0
	}
	return Dots{gathered: g, read: read, table: g.Table(read)}
}

// Add returns sum plus the products of the next row, which has n. A float32 is
// passed as a float64, and is added to as a float32.
func (d *Dots) Add(sum float64, n int) float64 {
	if d.gathered.table.shard.Type.Size == 4 {
		return float64(addRow(d, float32(sum), n))
	}
	return addRow(d, sum, n)
}

func addRow[F float32 | float64](d *Dots, sum F, n int) F {
	w := &d.gathered.wants[d.read]
	kept, table, fromZero := element.ValuesIn[F](w.kept.Items, w.len()), element.As[F](d.table), math.Float64bits(float64(sum)) == 0
	if w.interleaved() && d.Taken == len(d.Sums) && d.row < len(w.lengths.Items) {
		p, slots := w.panelAt(d.row), w.narrow.Items[d.next:]
		if p.short {
			d.next += sumPanel(w.sums, p, kept[d.next:], table[p.base:], element.Recast[uint16](slots))
		} else {
			d.next += sumPanel(w.sums, p, kept[d.next:], table, slots)
		}
		d.Sums, d.Taken, d.row = w.sums[:len(p.order)], 0, d.row+len(p.order)
	}
	if d.Taken < len(d.Sums) && fromZero {
		d.Taken++
		return F(d.Sums[d.Taken-1])
	}
	for k := range len(d.Sums) - d.Taken {
		d.next -= int(w.lengths.Items[d.row-1-k])
	}
	d.Sums, d.Taken = nil, 0
	d.gathered.deinterleave(d.read)

	first := d.next
	if d.next += n; d.next > w.len() {
		panic(ErrRanDry)
	}
	if d.next > d.loaded {
		d.loaded = len(d.gathered.Slots(d.read, first, d.next))
	}
	if w.hopeless = w.hopeless || !fromZero || n > math.MaxInt32; !w.hopeless && w.windows == 0 {
		w.lengths.Add(uint32(n))
		w.total += n
	}
	return dot(sum, kept[first:d.next], table, w.narrow.Items[first:d.next])
}

// sumPanel returns how many entries the panel has.
func sumPanel[F float32 | float64, S uint16 | uint32](sums []float64, p panel, kept, table []F, slots []S) int {
	var room [panelRows / 4]four[F]
	fours, passes, before := room[:len(p.order)/4], p.passes(), len(kept)
	for pass := range 1 << passes {
		for n := 0; n < len(fours) && (pass == 0 || pass == 1<<passes-1); n++ {
			fours[n].steps = inPass(p.common(n), passes, pass)
		}
		for n := 0; n < len(fours); {
			steps, rest := 0, p.adjacent>>n
			if rest&1 != 0 {
				alike := bits.TrailingZeros64(^rest)
				steps, n = dotAdjacent(fours[n:][:alike], unsafe.SliceData(kept), table, unsafe.SliceData(slots)), n+alike
				slots = slots[steps:]
			} else {
				alike := min(bits.TrailingZeros64(rest), len(fours)-n)
				steps, n = dotApart(fours[n:][:alike], unsafe.SliceData(kept), table, unsafe.SliceData(slots)), n+alike
				slots = slots[4*steps:]
			}
			kept = kept[4*steps:]
		}
	}
	finish := func(row uint8, sum F, done uint32) {
		if rest := int(p.lengths[row] - done); rest > 0 {
			sum, kept, slots = dot(sum, kept[:rest], table, slots[:rest]), kept[rest:], slots[rest:]
		}
		sums[row] = float64(sum)
	}
	for n := range fours {
		rows, s := (*[4]uint8)(p.order[4*n:]), &fours[n].sums
		if common := p.lengths[rows[0]]; common == p.lengths[rows[3]] {
			sums[rows[0]], sums[rows[1]], sums[rows[2]], sums[rows[3]] = float64(s[0]), float64(s[1]), float64(s[2]), float64(s[3])
		} else {
			for place, row := range rows {
				finish(row, s[place], common)
			}
		}
	}
	for _, row := range p.order[4*len(fours):] {
		finish(row, 0, 0)
	}
	return before - len(kept)
}

// A four is some rows that are summed together, and how many entries each has in a pass.
type four[F any] struct {
	sums  [4]F
	steps int
}

// dotApart makes a pass over some fours, and returns all their steps. It takes
// pointers, since with slices its inner loop would run out of registers.
//
//go:noinline
//nolint:unconvert // The conversions keep a product from being fused with its addition.
func dotApart[F float32 | float64, S uint16 | uint32](fours []four[F], kept *F, table []F, slots *S) int {
	k := 0
	for n := range fours {
		f := &fours[n]
		a, b, c, d := f.sums[0], f.sums[1], f.sums[2], f.sums[3]
		for end := k + 4*f.steps; k < end; k += 4 {
			values, at := fourAt(kept, k), fourAt(slots, k)
			a += F(values[0] * look(table, at[0]))
			b += F(values[1] * look(table, at[1]))
			c += F(values[2] * look(table, at[2]))
			d += F(values[3] * look(table, at[3]))
		}
		f.sums[0], f.sums[1], f.sums[2], f.sums[3] = a, b, c, d
	}
	return k / 4
}

// dotAdjacent is dotApart for fours that have one slot for each step.
//
//go:noinline
//nolint:unconvert // As in dotApart.
func dotAdjacent[F float32 | float64, S uint16 | uint32](fours []four[F], kept *F, table []F, slots *S) (k int) {
	first := unsafe.SliceData(table)
	if unsafe.Sizeof(*kept) == 8 && vector.Lanes64 == 4 && vector.Enabled() {
		var floats vector.Float64Ops
		for n := range fours {
			at := vector.Pointer{To: unsafe.Pointer(&fours[n].sums)}
			sums := floats.Load(at)
			for end := k + fours[n].steps; k < end; k++ {
				values, read := item(kept, 4*k), item(first, int(*item(slots, k)))
				sums = sums.Add(floats.Load(vector.Pointer{To: unsafe.Pointer(values)}).Mul(floats.Load(vector.Pointer{To: unsafe.Pointer(read)})))
			}
			floats.Store(at, sums)
		}
		vector.Leave()
		return k
	}
	for n := range fours {
		f := &fours[n]
		a, b, c, d := f.sums[0], f.sums[1], f.sums[2], f.sums[3]
		for end := k + f.steps; k < end; k++ {
			values, read := fourAt(kept, 4*k), fourAt(first, int(*item(slots, k)))
			a += F(values[0] * read[0])
			b += F(values[1] * read[1])
			c += F(values[2] * read[2])
			d += F(values[3] * read[3])
		}
		f.sums[0], f.sums[1], f.sums[2], f.sums[3] = a, b, c, d
	}
	return k
}

func item[T any](first *T, k int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(first), uintptr(k)*unsafe.Sizeof(*first)))
}

func fourAt[T any](first *T, k int) *[4]T {
	return (*[4]T)(unsafe.Add(unsafe.Pointer(first), uintptr(k)*unsafe.Sizeof(*first)))
}

// dot is unrolled, as the compiler would not.
//
//nolint:unconvert // As in dotApart.
func dot[F float32 | float64, S uint16 | uint32](sum F, kept, table []F, slots []S) F {
	for ; len(kept) >= 4 && len(slots) >= 4; kept, slots = kept[4:], slots[4:] {
		sum += F(kept[0] * look(table, slots[0]))
		sum += F(kept[1] * look(table, slots[1]))
		sum += F(kept[2] * look(table, slots[2]))
		sum += F(kept[3] * look(table, slots[3]))
	}
	for k, slot := range slots {
		sum += F(kept[k] * look(table, slot))
	}
	return sum
}

// look is table[slot], with no bounds check.
func look[V any, S uint16 | uint32](table []V, slot S) V {
	var v V
	return *(*V)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(table)), uintptr(slot)*unsafe.Sizeof(v)))
}

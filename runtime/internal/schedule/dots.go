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
	if w.hasRows() && w.windows == 0 {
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
		p, lengths, slots := &w.panels.Items[d.row/panelRows], w.lengths.Items[d.row:], w.narrow.Items[d.next:]
		if d.load(p.entries); p.short {
			sumPanel(w.sums, p, lengths, kept[d.next:], table[p.base:], element.Recast[uint16](slots))
		} else {
			sumPanel(w.sums, p, lengths, kept[d.next:], table, slots)
		}
		d.Sums, d.Taken, d.row, d.next = w.sums[:p.rows], 0, d.row+p.rows, d.next+p.entries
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
	if first+n > w.len() {
		panic(ErrRanDry)
	}
	d.load(n)
	d.next += n
	if w.hopeless = w.hopeless || !fromZero || n > math.MaxInt32; !w.hopeless {
		w.lengths.Add(uint32(n))
		w.total += n
	}
	return dot(sum, kept[first:d.next], table, w.narrow.Items[first:d.next])
}

// load brings into the cache the strips, if there are any, of the next n slots.
func (d *Dots) load(n int) {
	if d.next+n > d.loaded {
		d.loaded = d.gathered.load(d.read, max(d.next, d.loaded), d.next+n)
	}
}

func sumPanel[F float32 | float64, S uint16 | uint32](sums []float64, p *panel, lengths []uint32, kept, table []F, slots []S) {
	var room [panelRows / 4]four[F]
	fours := room[:p.rows/4]
	if p.distinct > 0 {
		slots = sumFours(p, fours, kept, unsafe.SliceData(numbersIn(p, kept)), table, slots)
	} else {
		slots = sumFours(p, fours, kept, new(inOrder), table, slots)
	}
	kept = kept[4*p.steps:]
	finish := func(row uint8, sum F, done uint32) {
		if rest := int(lengths[row] - done); rest > 0 {
			sum, kept, slots = dot(sum, kept[:rest], table, slots[:rest]), kept[rest:], slots[rest:]
		}
		sums[row] = float64(sum)
	}
	for n := range fours {
		rows, s := (*[4]uint8)(p.order[4*n:]), &fours[n].sums
		if p.uneven>>n&1 == 0 {
			sums[rows[0]], sums[rows[1]], sums[rows[2]], sums[rows[3]] = float64(s[0]), float64(s[1]), float64(s[2]), float64(s[3])
			continue
		}
		for place, row := range rows {
			finish(row, s[place], p.common[n])
		}
	}
	for _, row := range p.order[4*len(fours) : p.rows] {
		finish(row, 0, 0)
	}
}

// inOrder takes the place of a step's number where each step has its own values. The
// kernels tell the two apart by their sizes, which are constants to the compiler.
type inOrder struct{}

// sumFours makes the passes, and returns the slots after theirs.
func sumFours[F float32 | float64, S uint16 | uint32, N uint16 | inOrder](p *panel, fours []four[F], kept []F, numbers *N, table []F, slots []S) []S {
	done := 0
	for pass := range 1 << p.passes {
		for n := 0; n < len(fours) && (pass == 0 || pass == 1<<p.passes-1); n++ {
			fours[n].steps = p.stepsIn(n, pass)
		}
		for n := 0; n < len(fours); {
			values, rest := unsafe.SliceData(kept), p.adjacent>>n
			numbered := (*N)(unsafe.Add(unsafe.Pointer(numbers), uintptr(done)*unsafe.Sizeof(*numbers)))
			if unsafe.Sizeof(*numbers) == 0 {
				values = unsafe.SliceData(kept[4*done:])
			}
			var alike, steps int
			if rest&1 != 0 {
				alike = bits.TrailingZeros64(^rest)
				steps = dotAdjacent(fours[n:][:alike], values, numbered, unsafe.SliceData(table), unsafe.SliceData(slots))
				slots = slots[steps:]
			} else {
				alike = min(bits.TrailingZeros64(rest), len(fours)-n)
				steps = dotApart(fours[n:][:alike], values, numbered, table, unsafe.SliceData(slots))
				slots = slots[4*steps:]
			}
			n, done = n+alike, done+steps
		}
	}
	return slots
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
func dotApart[F float32 | float64, S uint16 | uint32, N uint16 | inOrder](fours []four[F], kept *F, numbers *N, table []F, slots *S) int {
	k := 0
	for n := range fours {
		f := &fours[n]
		a, b, c, d := f.sums[0], f.sums[1], f.sums[2], f.sums[3]
		for end := k + 4*f.steps; k < end; k += 4 {
			first := k
			if unsafe.Sizeof(*numbers) > 0 {
				first = 4 * int(*(*uint16)(unsafe.Add(unsafe.Pointer(numbers), k>>1)))
			}
			values := (*[4]F)(unsafe.Add(unsafe.Pointer(kept), uintptr(first)*unsafe.Sizeof(*kept)))
			at := (*[4]S)(unsafe.Add(unsafe.Pointer(slots), uintptr(k)*unsafe.Sizeof(*slots)))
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
func dotAdjacent[F float32 | float64, S uint16 | uint32, N uint16 | inOrder](fours []four[F], kept *F, numbers *N, table *F, slots *S) (k int) {
	operands := func(k int) (values, read unsafe.Pointer) {
		slot := *(*S)(unsafe.Add(unsafe.Pointer(slots), uintptr(k)*unsafe.Sizeof(*slots)))
		if unsafe.Sizeof(*numbers) > 0 {
			k = int(*(*uint16)(unsafe.Add(unsafe.Pointer(numbers), 2*k)))
		}
		return unsafe.Add(unsafe.Pointer(kept), uintptr(4*k)*unsafe.Sizeof(*kept)), unsafe.Add(unsafe.Pointer(table), uintptr(slot)*unsafe.Sizeof(*kept))
	}
	if unsafe.Sizeof(*kept) == 8 && vector.Lanes64 == 4 && vector.Enabled() {
		var floats vector.Float64Ops
		for n := range fours {
			at := vector.Pointer{To: unsafe.Pointer(&fours[n].sums)}
			sums := floats.Load(at)
			for end := k + fours[n].steps; k < end; k++ {
				values, read := operands(k)
				sums = sums.Add(floats.Load(vector.Pointer{To: values}).Mul(floats.Load(vector.Pointer{To: read})))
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
			left, right := operands(k)
			values, read := (*[4]F)(left), (*[4]F)(right)
			a += F(values[0] * read[0])
			b += F(values[1] * read[1])
			c += F(values[2] * read[2])
			d += F(values[3] * read[3])
		}
		f.sums[0], f.sums[1], f.sums[2], f.sums[3] = a, b, c, d
	}
	return k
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

package schedule

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
)

// A row of a sparse product is a chain of additions, each of which waits for the
// one before. Four rows at once keep the processor busy, and give the same bits.
// So a schedule that is used again has its rows sorted by length, a panel at a
// time, and each four of them interleaved as far as the shortest goes.
//
// The product waits mostly for its matrix. So if a panel's slots lie close together, as
// in a band or a short vector, they are kept in 16 bits, at the start of the room that they had.

// panel is how many rows are sorted, and summed, together.
const panel = 256

// wideSlots is the base of a panel whose slots keep their 32 bits.
const wideSlots = math.MaxUint32

// An interleaving is how a read's slots and kept values are divided into rows.
type interleaving struct {
	lengths  element.Pooled[uint32] // of the rows, as their first use finds them
	order    element.Pooled[uint8]  // of each panel's rows, once they are interleaved
	bases    element.Pooled[uint32] // by panel: what its short slots count from, or wideSlots
	total    int                    // of the lengths
	hopeless bool                   // it has no gain
	sums     []float64              // of the present panel
}

func (v *interleaving) interleaved() bool { return v.order.Items != nil }

func (v *interleaving) releaseInterleaving() {
	v.lengths.Release()
	v.order.Release()
	v.bases.Release()
	v.total = 0
}

// Dots adds up, row by row, the products of a read's values and what was kept with them.
type Dots struct {
	// Lengths and Sums are those of the rows from the next on, as far as they have
	// been summed from zero. The caller takes from their fronts.
	Lengths []uint32
	Sums    []float64

	gathered  Gathered
	read      int
	table     element.Items
	loaded    int // slots
	row, next int // after Lengths
}

// Dots returns the sums of a read of floats, after Wait.
func (g Gathered) Dots(read int) Dots {
	w := &g.wants[read]
	if !w.interleaved() && !w.hopeless && w.windows == 0 && w.total == w.len() && w.total > 0 {
		w.sortRows()
		w.rearrange(g.table.shard.Type.Size, true)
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
	if w.interleaved() && len(d.Lengths) == 0 && d.row < len(w.lengths.Items) {
		lengths, order := w.panelAt(d.row)
		if base, slots := w.bases.Items[d.row/panel], w.narrow.Items[d.next:]; base == wideSlots {
			d.next += sumPanel(w.sums, lengths, order, kept[d.next:], table, slots)
		} else {
			d.next += sumPanel(w.sums, lengths, order, kept[d.next:], table[base:], element.Recast[uint16](slots))
		}
		d.Lengths, d.Sums, d.row = lengths, w.sums[:len(lengths)], d.row+len(lengths)
	}
	if len(d.Lengths) > 0 && fromZero && int(d.Lengths[0]) == n {
		sum, d.Lengths, d.Sums = F(d.Sums[0]), d.Lengths[1:], d.Sums[1:]
		return sum
	}
	for _, unused := range d.Lengths {
		d.next -= int(unused)
	}
	d.Lengths, d.Sums = nil, nil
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

// deinterleave puts a read's slots back in the order of its threads, for good.
func (g Gathered) deinterleave(read int) {
	if w := &g.wants[read]; w.interleaved() {
		w.plainRows(g.table.shard.Type.Size)
		w.hopeless = true
	}
}

func (w *Wants) plainRows(valueSize int) {
	if w.interleaved() {
		w.rearrange(valueSize, false)
	}
	w.releaseInterleaving()
}

func (v *interleaving) panelAt(row int) (lengths []uint32, order []uint8) {
	end := min(row+panel, len(v.lengths.Items))
	return v.lengths.Items[row:end], v.order.Items[row:end]
}

func (v *interleaving) sortRows() {
	v.order.Resize(len(v.lengths.Items))
	v.sums = make([]float64, panel)
	for row := 0; row < len(v.lengths.Items); row += panel {
		lengths, order := v.panelAt(row)
		for k := range order {
			order[k] = uint8(k)
		}
		slices.SortFunc(order, func(a, b uint8) int { return cmp.Compare(lengths[a], lengths[b]) })
	}
}

// rearrange interleaves the rows, or undoes that.
func (w *Wants) rearrange(valueSize int, forward bool) {
	if !forward {
		w.eachPanel(w.widen)
	}
	if rearrange(&w.interleaving, w.narrow.Items, forward); forward {
		w.eachPanel(w.shorten)
	}
	if valueSize == 4 {
		rearrange(&w.interleaving, element.ValuesIn[uint32](w.kept.Items, w.len()), forward)
	} else {
		rearrange(&w.interleaving, element.ValuesIn[uint64](w.kept.Items, w.len()), forward)
	}
}

func (w *Wants) eachPanel(visit func(number int, slots []uint32)) {
	slots := w.narrow.Items
	for row := 0; row < len(w.lengths.Items); row += panel {
		lengths, _ := w.panelAt(row)
		n := 0
		for _, length := range lengths {
			n += int(length)
		}
		visit(row/panel, slots[:n])
		slots = slots[n:]
	}
}

func (v *interleaving) shorten(_ int, slots []uint32) {
	base := uint32(wideSlots)
	if len(slots) > 0 {
		if least := slices.Min(slots); slices.Max(slots)-least <= math.MaxUint16 {
			base = least
			for k, short := 0, element.Recast[uint16](slots); k < len(slots); k++ {
				short[k] = uint16(slots[k] - base)
			}
		}
	}
	v.bases.Add(base)
}

func (v *interleaving) widen(number int, slots []uint32) {
	base, short := v.bases.Items[number], element.Recast[uint16](slots)
	for k := len(slots) - 1; k >= 0 && base != wideSlots; k-- {
		slots[k] = base + uint32(short[k])
	}
}

func rearrange[T any](v *interleaving, items []T, forward bool) {
	var before element.Pooled[T]
	defer before.Release()
	for row := 0; row < len(v.lengths.Items); row += panel {
		lengths, order := v.panelAt(row)
		var starts [panel + 1]int
		for k, n := range lengths {
			starts[k+1] = starts[k] + int(n)
		}
		before.Resize(starts[len(lengths)])
		copy(before.Items, items)
		next := 0
		move := func(plain int) {
			if forward {
				items[next] = before.Items[plain]
			} else {
				items[plain] = before.Items[next]
			}
			next++
		}
		fours, passes := len(order)&^3, passesFor(lengths, order)
		for pass := range 1 << passes {
			for four := range slices.Chunk(order[:fours], 4) {
				common := int(lengths[four[0]])
				for k := common * pass >> passes * 4; k < common*(pass+1)>>passes*4; k++ {
					move(starts[four[k%4]] + k/4)
				}
			}
		}
		for place, r := range order {
			for k := interleavedLength(lengths, order, place); k < int(lengths[r]); k++ {
				move(starts[r] + k)
			}
		}
		items = items[next:]
	}
}

// interleavedLength returns how much is interleaved of the row that has a place in the order.
func interleavedLength(lengths []uint32, order []uint8, place int) int {
	if place|3 >= len(order) {
		return 0
	}
	return int(lengths[order[place&^3]])
}

// passesFor returns the logarithm of the number of passes over a panel's interleaved rows.
// Columns mostly ascend, so that a pass reads a part of the table, which stays in the first cache.
func passesFor(lengths []uint32, order []uint8) uint {
	const leastPerPass, mostPasses = 12, 16
	return uint(bits.Len32(min(lengths[order[len(order)/2]]/leastPerPass, mostPasses) / 2))
}

// sumPanel returns how many slots the panel has.
func sumPanel[F float32 | float64, S uint16 | uint32](sums []float64, lengths []uint32, order []uint8, kept, table []F, slots []S) (next int) {
	var sorted [panel]F
	passes := passesFor(lengths, order)
	for pass := range 1 << passes {
		for place := 0; place < len(order)-3; place += 4 {
			common := int(lengths[order[place]])
			end := next + (common*(pass+1)>>passes-common*pass>>passes)*4
			dotFour((*[4]F)(sorted[place:]), kept[next:end], table, slots[next:end])
			next = end
		}
	}
	for place, r := range order {
		if rest := int(lengths[r]) - interleavedLength(lengths, order, place); rest > 0 {
			sorted[place] = dot(sorted[place], kept[next:][:rest], table, slots[next:][:rest])
			next += rest
		}
		sums[r] = float64(sorted[place])
	}
	return next
}

//go:noinline
//nolint:unconvert // The conversions keep a product from being fused with its addition.
func dotFour[F float32 | float64, S uint16 | uint32](sums *[4]F, kept, table []F, slots []S) {
	a, b, c, d := sums[0], sums[1], sums[2], sums[3]
	slots = slots[:len(kept)]
	for k := 0; k < len(kept)-3; k += 4 {
		values, at := (*[4]F)(unsafe.Pointer(&kept[k])), (*[4]S)(unsafe.Pointer(&slots[k]))
		a += F(values[0] * look(table, at[0]))
		b += F(values[1] * look(table, at[1]))
		c += F(values[2] * look(table, at[2]))
		d += F(values[3] * look(table, at[3]))
	}
	sums[0], sums[1], sums[2], sums[3] = a, b, c, d
}

// dot is unrolled, as the compiler would not.
//
//nolint:unconvert // As in dotFour.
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

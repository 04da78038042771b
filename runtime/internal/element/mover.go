package element

import "unsafe"

// A Mover has the loops that move elements one by one, for one size of element.
type Mover interface {
	// Assign copies one element.
	Assign(to, from unsafe.Pointer)
	// pick copies the listed elements of a shard that starts at position base.
	pick(into, data Items, elements Selection, base int)
	// AppendFrom appends the values from the k-th on, and returns the first that finds no room.
	AppendFrom(rows []Items, s Scatter, k int) int
	// move copies a rectangle of elements.
	move(to, from strided, rows, columns int)
}

func moverFor(size int) Mover {
	switch size {
	case 1:
		return typedMover[uint8]{}
	case 2:
		return typedMover[uint16]{}
	case 4:
		return typedMover[uint32]{}
	case 8:
		return typedMover[uint64]{}
	case 12:
		return typedMover[struct{ a, b, c uint32 }]{}
	case 16:
		return typedMover[struct{ a, b uint64 }]{}
	case 24:
		return typedMover[struct{ a, b, c uint64 }]{}
	case 32:
		return typedMover[struct{ a, b, c, d uint64 }]{}
	}
	return byteMover{&Type{Size: size}}
}

// A typedMover moves elements of the size of a V.
type typedMover[V any] struct{}

func (typedMover[V]) Assign(to, from unsafe.Pointer) { *(*V)(to) = *(*V)(from) }

func (typedMover[V]) pick(items, shard Items, elements Selection, base int) {
	into, data := As[V](items), As[V](shard)
	for k, offset := range elements.Narrow {
		into[k] = data[offset]
	}
	for k, offset := range elements.Wide {
		into[k] = data[offset]
	}
	if elements.Bitmap != nil {
		pickBits(into, data, elements.Bitmap, -(base & 63))
	}
}

func pickBits[V any](into, data []V, bitmap []uint64, offset int) {
	k := 0
	for _, word := range bitmap {
		for ; word != 0; word &= word - 1 {
			into[k] = data[offset+LowestBit(word)]
			k++
		}
		offset += 64
	}
}

func (typedMover[V]) move(into, outOf strided, rows, columns int) {
	to, from, column := As[V](into.Items), As[V](outOf.Items), 0
	// A transpose takes four columns at a time, to use the lines of the cache that it stores to.
	for ; outOf.rowStep == 1 && into.step == 1 && rows > 1 && column+4 <= columns; column += 4 {
		at, step := outOf.offset+column*outOf.step, outOf.step
		first := from[at:][:rows]
		second, third, fourth := from[at+step:][:rows], from[at+2*step:][:rows], from[at+3*step:][:rows]
		for row := range first {
			out := (*[4]V)(to[into.offset+row*into.rowStep+column:])
			out[0], out[1], out[2], out[3] = first[row], second[row], third[row], fourth[row]
		}
	}
	if n := columns - column; n <= fewColumns && rows > n {
		for row := 0; row < rows; row += rowsInCache {
			for c := column; c < columns; c++ {
				moveRow(to, from, into.at(row, c), into.rowStep, outOf.at(row, c), outOf.rowStep, min(rowsInCache, rows-row))
			}
		}
		return
	}
	for row, n := 0, columns-column; row < rows && n > 0; row++ {
		at, source := into.at(row, column), outOf.at(row, column)
		switch step := outOf.step; {
		case into.step == 1 && step == 1 && n > 4:
			copy(to[at:][:n], from[source:][:n])
		case into.step == 1:
			out := to[at:][:n]
			for k := range out {
				out[k] = from[source]
				source += step
			}
		default:
			moveRow(to, from, at, into.step, source, step, n)
		}
	}
}

// A thin rectangle is taken down its columns, a few rows at a time.
const fewColumns, rowsInCache = 4, 256

func moveRow[V any](to, from []V, at, step, source, sourceStep, n int) {
	for range n {
		to[at] = from[source]
		at, source = at+step, source+sourceStep
	}
}

func (typedMover[V]) AppendFrom(items []Items, s Scatter, k int) int {
	for rows := Recast[[]V](items); k < s.N; k++ {
		offset, value := s.At(k)
		row := &rows[*offset]
		if len(*row) == cap(*row) {
			break
		}
		*row = append(*row, *(*V)(value))
	}
	return k
}

// LowestBit is bits.TrailingZeros64 for a word that is not 0. The instruction that
// every amd64 has for that is slow on many.
func LowestBit(word uint64) int { return int(bitAt[word&-word*deBruijn>>58]) }

// The top six bits of a de Bruijn sequence differ for each shift.
const deBruijn = 0x022fdd63cc95386d

var bitAt = func() (table [64]uint8) {
	for k := range table {
		table[uint64(deBruijn)<<k>>58] = uint8(k)
	}
	return table
}()

// A byteMover moves elements of any size.
type byteMover struct{ *Type }

func (m byteMover) Assign(to, from unsafe.Pointer) {
	m.Copy(Items{to, 1, 1}, 0, Items{from, 1, 1}, 0, 1)
}

func (m byteMover) pick(into, data Items, elements Selection, base int) {
	k := 0
	for offset := range elements.listed(base) {
		m.Copy(into, k, data, offset, 1)
		k++
	}
}

func (m byteMover) move(to, from strided, rows, columns int) {
	together := 1
	if to.step == 1 && from.step == 1 {
		together = columns
	}
	for row := range rows {
		for column := 0; column < columns; column += together {
			m.Copy(to.Items, to.at(row, column), from.Items, from.at(row, column), together)
		}
	}
}

func (byteMover) AppendFrom(_ []Items, _ Scatter, k int) int { return k }

package element

import "unsafe"

// A Mover has the loops that move elements one by one, for one size of element.
type Mover interface {
	// Assign copies one element.
	Assign(to, from unsafe.Pointer)
	// pick copies the selected elements of a shard that starts at position base.
	pick(into, data Items, elements Selection, base int)
	// AppendFrom appends the values from the k-th on, and returns the first that finds no room.
	AppendFrom(rows []Items, s Scatter, k int) int
	// PackBlock makes some strided elements adjacent, in rows of so much width.
	PackBlock(to Items, width int, from Items, b Strided)
}

// A Strided is a rectangle of elements: the one in row r and column c is at Offset + r*RowStep + c*Step.
type Strided struct {
	Offset, Step, RowStep int
	Rows, Columns         int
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
	for _, segment := range elements.Segments {
		if segment.N == 1 {
			into[0] = data[segment.Offset]
		} else {
			copy(into, data[segment.Offset:][:segment.N])
		}
		into = into[segment.N:]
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

func (typedMover[V]) PackBlock(packed Items, width int, items Items, b Strided) {
	to, from, column := As[V](packed), As[V](items), 0
	for ; b.RowStep == 1 && column+4 <= b.Columns; column += 4 {
		at := b.Offset + column*b.Step
		first := from[at:][:b.Rows]
		second, third, fourth := from[at+b.Step:][:b.Rows], from[at+2*b.Step:][:b.Rows], from[at+3*b.Step:][:b.Rows]
		for row := range first {
			out := (*[4]V)(to[row*width+column:])
			out[0], out[1], out[2], out[3] = first[row], second[row], third[row], fourth[row]
		}
	}
	for row := 0; row < b.Rows && column < b.Columns; row++ {
		out, at := to[row*width+column:row*width+b.Columns], b.Offset+row*b.RowStep+column*b.Step
		for k := range out {
			out[k] = from[at]
			at += b.Step
		}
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
	for offset, n := range elements.stretches(base) {
		m.Copy(into, k, data, offset, n)
		k += n
	}
}

func (m byteMover) PackBlock(to Items, width int, from Items, b Strided) {
	for row := range b.Rows {
		for column := range b.Columns {
			m.Copy(to, row*width+column, from, b.Offset+row*b.RowStep+column*b.Step, 1)
		}
	}
}

func (byteMover) AppendFrom(_ []Items, _ Scatter, k int) int { return k }

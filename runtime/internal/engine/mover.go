package engine

import "unsafe"

// A mover has the loops that move elements one by one, for one size of element.
type mover interface {
	assign(to, from unsafe.Pointer)
	// pick copies the selected elements of a share that starts at position base.
	pick(into, data Items, elements selection, base int)
	// appendFrom appends a letter's values from the k-th on, and returns the first that finds no room.
	appendFrom(rows []Items, l letter, k int) int
	// packBlock makes the elements of a block adjacent, in rows of so much width.
	packBlock(to Items, width int, from Items, offset int, p place, b block)
}

// A stager is a mover that is quick enough for each element to be moved twice.
type stager interface {
	deal(s *staging, strips Items, open func(window int) Items)
	// spread puts consecutive values at the offsets of a bitmap's bits.
	spread(into, values Items, bitmap []uint64)
}

func moverFor(size int) mover {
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
	return byteMover{&form{size: size}}
}

// A typedMover moves elements of the size of a V.
type typedMover[V any] struct{}

func (typedMover[V]) assign(to, from unsafe.Pointer) { *(*V)(to) = *(*V)(from) }

func (typedMover[V]) pick(items, share Items, elements selection, base int) {
	into, data := As[V](items), As[V](share)
	for k, offset := range elements.narrow {
		into[k] = data[offset]
	}
	for k, offset := range elements.wide {
		into[k] = data[offset]
	}
	if elements.bitmap != nil {
		pickBits(into, data, elements.bitmap, -(base & 63))
	}
	for _, segment := range elements.segments {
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
			into[k] = data[offset+lowestBit(word)]
			k++
		}
		offset += 64
	}
}

func (typedMover[V]) spread(items, values Items, bitmap []uint64) {
	into, from, k := As[V](items), As[V](values), 0
	for n, word := range bitmap {
		for ; word != 0; word &= word - 1 {
			into[n<<6+lowestBit(word)] = from[k]
			k++
		}
	}
}

func (typedMover[V]) packBlock(packed Items, width int, items Items, offset int, p place, b block) {
	to, from, column := As[V](packed), As[V](items), 0
	for ; p.rowStep == 1 && column+4 <= b.columns; column += 4 {
		at := offset + column*p.step
		first := from[at:][:b.rows]
		second, third, fourth := from[at+p.step:][:b.rows], from[at+2*p.step:][:b.rows], from[at+3*p.step:][:b.rows]
		for row := range first {
			out := (*[4]V)(to[row*width+column:])
			out[0], out[1], out[2], out[3] = first[row], second[row], third[row], fourth[row]
		}
	}
	for row := 0; row < b.rows && column < b.columns; row++ {
		out, at := to[row*width+column:row*width+b.columns], offset+row*p.rowStep+column*p.step
		for k := range out {
			out[k] = from[at]
			at += p.step
		}
	}
}

func (typedMover[V]) appendFrom(items []Items, l letter, k int) int {
	for rows := recast[[]V](items); k < l.n; k++ {
		offset, value := l.at(k)
		row := &rows[*offset]
		if len(*row) == cap(*row) {
			break
		}
		*row = append(*row, *(*V)(value))
	}
	return k
}

// lowestBit is bits.TrailingZeros64 for a word that is not 0. The instruction that
// every amd64 has for that is slow on many.
func lowestBit(word uint64) int { return int(bitAt[word&-word*deBruijn>>58]) }

// The top six bits of a de Bruijn sequence differ for each shift.
const deBruijn = 0x022fdd63cc95386d

var bitAt = func() (table [64]uint8) {
	for k := range table {
		table[uint64(deBruijn)<<k>>58] = uint8(k)
	}
	return table
}()

// A byteMover moves elements of any size.
type byteMover struct{ *form }

func (m byteMover) assign(to, from unsafe.Pointer) {
	m.copy(Items{to, 1, 1}, 0, Items{from, 1, 1}, 0, 1)
}

func (m byteMover) pick(into, data Items, elements selection, base int) {
	k := 0
	for offset, n := range elements.stretches(base) {
		m.copy(into, k, data, offset, n)
		k += n
	}
}

func (m byteMover) packBlock(to Items, width int, from Items, offset int, p place, b block) {
	for row := range b.rows {
		for column := range b.columns {
			m.copy(to, row*width+column, from, offset+row*p.rowStep+column*p.step, 1)
		}
	}
}

func (byteMover) appendFrom(_ []Items, _ letter, k int) int { return k }

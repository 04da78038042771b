package engine

import (
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/number"
)

// Additions, minima and maxima of integers commute. A rank that makes many, for
// the size of the array, combines them in a cell for each element, and sends
// each owner the results.

// combining is what that needs to know of an integer type.
type combining struct {
	empty      func(cells Items, op Op)                               // fills them with the identity
	pack       func(header envelope, op Op, cells Items) *node.Buffer // nil if no cell has changed
	merge      func(data Items, op Op, packed *node.Buffer)
	mergeCells func(data Items, op Op, cells Items)

	newCounter   func(*outbox) counting
	packTallies  func(header envelope, tallies []uint8) *node.Buffer
	mergeTallies func(data Items, tallies []uint8)
}

func combiningOf[T number.Integer]() *combining {
	return &combining{
		empty:      func(cells Items, op Op) { fill(As[T](cells), identityOf[T](op)) },
		pack:       func(header envelope, op Op, cells Items) *node.Buffer { return packCells[T](header, op, As[T](cells)) },
		merge:      func(data Items, op Op, packed *node.Buffer) { mergePacked(As[T](data), op, packed) },
		mergeCells: func(data Items, op Op, cells Items) { mergeCells(As[T](data), op, As[T](cells)) },

		newCounter:   newCounter[T],
		packTallies:  func(header envelope, tallies []uint8) *node.Buffer { return packCells[T](header, Add, tallies) },
		mergeTallies: func(data Items, tallies []uint8) { mergeCells(As[T](data), Add, tallies) },
	}
}

// planCombining settles after how many updates an outbox goes over to cells. They
// cost time and memory for the whole array, so it waits until it has spent as
// much on letters, or has a sign that each of enough threads will bring an update.
func (o *outbox) planCombining(threads int) {
	elements := o.share.Len()
	if o.toDense = elements/2 + 1; elements <= 2*threads {
		o.toDense = elements/32 + 1
	}
	if o.suitsTallies(threads) {
		o.startCounting()
	}
}

func (o *outbox) openCells() {
	if o.Cells = o.share.data; !o.own {
		o.cells = o.share.form.borrow(o.share.Len())
		o.Cells = o.cells.Items
		o.combine.empty(o.Cells, o.op)
	}
}

func fill[T any](all []T, v T) {
	const inCache = 1024
	for n := copy(all, []T{v}); n < len(all); {
		n += copy(all[n:], all[:min(n, inCache)])
	}
}

func (o *outbox) divideCells(parcels []parcel, header envelope) []parcel {
	s := o.share
	if !o.ordered {
		o.orderCells()
	}
	for owner := range o.drafts {
		if owner == s.Rank {
			continue
		}
		if b := o.packFor(owner, header); b != nil {
			parcels = append(parcels, parcel{owner, b})
		}
	}
	return parcels
}

// packFor brings an owner's cells, tallies and letter together.
func (o *outbox) packFor(owner int, header envelope) *node.Buffer {
	base, end, d := o.share.Bases()[owner], o.share.Bases()[owner+1], &o.drafts[owner]
	f := o.share.form
	var cells Items
	switch {
	case o.cells.n > 0:
		cells = f.cut(o.cells.Items, base, end)
	case d.n == 0:
		return o.combine.packTallies(header, o.Tallies[base:end])
	default:
		sums := f.borrow(end - base)
		defer sums.release()
		cells = sums.Items
		clear(f.bytes(cells))
	}
	if o.Tallies != nil {
		o.combine.mergeTallies(cells, o.Tallies[base:end])
	}
	o.mail = append(o.mail[:0], d.letter)
	o.share.store.posted(cells, o.op, o.mail)
	return o.combine.pack(header, o.op, cells)
}

// orderCells moves the cells from their flat indices to their positions.
func (o *outbox) orderCells() {
	s, f := o.share, o.share.form
	ordered := f.borrow(s.Len())
	var runs []layout.Run
	for owner := range s.Ranks() {
		runs = s.Runs(runs[:0], owner, s.Whole())
		for _, r := range runs {
			into := f.from(ordered.Items, s.Bases()[owner]+r.Offset)
			f.mover.packBlock(into, r.N, o.Cells, r.Flat, place{step: r.Step}, block{rows: 1, columns: r.N})
		}
	}
	o.cells.release()
	o.cells, o.Cells = ordered, Items{}
}

func identityOf[T number.Integer](op Op) T {
	least, greatest := number.Extremes[T]()
	return [...]T{Min: greatest, Max: least}[op]
}

// packCells returns all the cells, in as few bytes each as they fit, with that
// number as the flag; or a letter of those that have changed, if that is shorter.
func packCells[T, C number.Integer](header envelope, op Op, cells []C) *node.Buffer {
	identity, changed, set := identityOf[C](op), 0, uint64(0)
	for _, cell := range cells {
		set |= uint64(cell)
		if cell != identity {
			changed++
		}
	}
	width := 1
	for width < sizeOf[T]() && set>>(8*width) != 0 {
		width *= 2
	}
	switch {
	case changed == 0:
		return nil
	case changed*sizeOf[pair[T]]()/2 < len(cells)*width:
		var d draft
		d.grow(changed, sizeOf[T]())
		for offset, cell := range cells {
			if cell != identity {
				*(*T)(d.add(offset)) = T(cell)
			}
		}
		return d.seal(header)
	case width == sizeOf[T]():
		return narrowed[T](header, cells)
	case width == 1:
		return narrowed[uint8](header, cells)
	case width == 2:
		return narrowed[uint16](header, cells)
	}
	return narrowed[uint32](header, cells)
}

func narrowed[N, T number.Integer](header envelope, cells []T) *node.Buffer {
	header.flag = uint32(sizeOf[N]())
	b, values := newMessage[N](header, len(cells))
	for k, cell := range cells[:len(values)] {
		values[k] = N(cell)
	}
	return b
}

func mergePacked[T number.Integer](data []T, op Op, packed *node.Buffer) {
	switch int(headerOf[envelope](packed).flag) {
	case sizeOf[T]():
		mergeCells(data, op, payloadOf[T, envelope](packed))
	case 1:
		mergeCells(data, op, payloadOf[uint8, envelope](packed))
	case 2:
		mergeCells(data, op, payloadOf[uint16, envelope](packed))
	default:
		mergeCells(data, op, payloadOf[uint32, envelope](packed))
	}
}

func mergeCells[T, N number.Integer](data []T, op Op, cells []N) {
	switch data = data[:len(cells)]; op {
	case Add:
		for k, cell := range cells {
			data[k] += T(cell)
		}
	case Min:
		for k, cell := range cells {
			data[k] = min(data[k], T(cell))
		}
	default:
		for k, cell := range cells {
			data[k] = max(data[k], T(cell))
		}
	}
}

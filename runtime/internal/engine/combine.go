package engine

import (
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/number"
)

// Additions, minima and maxima of integers commute. A rank that makes many, for
// the size of the array, combines them in a cell for each element, and sends
// each owner the results.

// combining is what that needs to know of an integer type.
type combining struct {
	empty      func(cells element.Items, op Op)                                 // fills them with the identity
	pack       func(header envelope, op Op, cells element.Items) *buffer.Buffer // nil if no cell has changed
	merge      func(data element.Items, op Op, packed *buffer.Buffer)
	mergeCells func(data element.Items, op Op, cells element.Items)

	newCounter   func(*outbox) counting
	packTallies  func(header envelope, tallies []uint8) *buffer.Buffer
	mergeTallies func(data element.Items, tallies []uint8)
}

func combiningOf[T number.Integer]() *combining {
	return &combining{
		empty: func(cells element.Items, op Op) { element.Fill(element.As[T](cells), identityOf[T](op)) },
		pack: func(header envelope, op Op, cells element.Items) *buffer.Buffer {
			return packCells[T](header, op, element.As[T](cells))
		},
		merge: func(data element.Items, op Op, packed *buffer.Buffer) { mergePacked(element.As[T](data), op, packed) },
		mergeCells: func(data element.Items, op Op, cells element.Items) {
			mergeCells(element.As[T](data), op, element.As[T](cells))
		},

		newCounter:   newCounter[T],
		packTallies:  func(header envelope, tallies []uint8) *buffer.Buffer { return packCells[T](header, Add, tallies) },
		mergeTallies: func(data element.Items, tallies []uint8) { mergeCells(element.As[T](data), Add, tallies) },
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
	if o.Cells = o.share.Data; !o.own {
		o.cells = o.share.Type.Borrow(o.share.Len())
		o.Cells = o.cells.Items
		o.combine.empty(o.Cells, o.op)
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
func (o *outbox) packFor(owner int, header envelope) *buffer.Buffer {
	base, end, d := o.share.Bases()[owner], o.share.Bases()[owner+1], &o.drafts[owner]
	t := o.share.Type
	var cells element.Items
	switch {
	case o.cells.N > 0:
		cells = t.Cut(o.cells.Items, base, end)
	case d.N == 0:
		return o.combine.packTallies(header, o.Tallies[base:end])
	default:
		sums := t.Borrow(end - base)
		defer sums.Release()
		cells = sums.Items
		clear(t.Bytes(cells))
	}
	if o.Tallies != nil {
		o.combine.mergeTallies(cells, o.Tallies[base:end])
	}
	o.mail = append(o.mail[:0], d.Scatter)
	o.share.store.posted(cells, o.op, o.mail)
	return o.combine.pack(header, o.op, cells)
}

// orderCells moves the cells from their flat indices to their positions.
func (o *outbox) orderCells() {
	s, t := o.share, o.share.Type
	ordered := t.Borrow(s.Len())
	var runs []layout.Run
	for owner := range s.Ranks() {
		runs = s.Runs(runs[:0], owner, s.Whole())
		for _, r := range runs {
			into := t.From(ordered.Items, s.Bases()[owner]+r.Offset)
			t.Mover.PackBlock(into, r.N, o.Cells, element.Strided{Offset: r.Flat, Step: r.Step, Rows: 1, Columns: r.N})
		}
	}
	o.cells.Release()
	o.cells, o.Cells = ordered, element.Items{}
}

func identityOf[T number.Integer](op Op) T {
	least, greatest := number.Extremes[T]()
	return [...]T{Min: greatest, Max: least}[op]
}

// packCells returns all the cells, in as few bytes each as they fit, with that
// number as the flag; or a letter of those that have changed, if that is shorter.
func packCells[T, C number.Integer](header envelope, op Op, cells []C) *buffer.Buffer {
	identity, changed, set := identityOf[C](op), 0, uint64(0)
	for _, cell := range cells {
		set |= uint64(cell)
		if cell != identity {
			changed++
		}
	}
	width := 1
	for width < element.SizeOf[T]() && set>>(8*width) != 0 {
		width *= 2
	}
	switch {
	case changed == 0:
		return nil
	case changed*element.SizeOf[element.Pair[T]]()/2 < len(cells)*width:
		var d draft
		d.grow(changed, element.SizeOf[T]())
		for offset, cell := range cells {
			if cell != identity {
				*(*T)(d.Add(offset)) = T(cell)
			}
		}
		return d.seal(header)
	case width == element.SizeOf[T]():
		return narrowed[T](header, cells)
	case width == 1:
		return narrowed[uint8](header, cells)
	case width == 2:
		return narrowed[uint16](header, cells)
	}
	return narrowed[uint32](header, cells)
}

func narrowed[N, T number.Integer](header envelope, cells []T) *buffer.Buffer {
	header.flag = uint32(element.SizeOf[N]())
	b, values := newMessage[N](header, len(cells))
	for k, cell := range cells[:len(values)] {
		values[k] = N(cell)
	}
	return b
}

func mergePacked[T number.Integer](data []T, op Op, packed *buffer.Buffer) {
	switch int(headerOf[envelope](packed).flag) {
	case element.SizeOf[T]():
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

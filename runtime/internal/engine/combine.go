package engine

import (
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/node"
)

// Additions, minima and maxima of integers commute. A rank that makes many, for
// the size of the array, combines them in a cell for each element, and sends
// each owner the results.

// combining is what that needs to know of an integer type.
type combining[T any] struct {
	identity   func(Op) T
	apply      func(cells Items, op Op, letters []letter[T])
	pack       func(header envelope, op Op, cells []T) *node.Buffer // nil if no cell has changed
	merge      func(data []T, op Op, packed *node.Buffer)
	mergeCells func(data []T, op Op, cells []T)

	startCounting func(*Outbox[T])
	packTallies   func(header envelope, op Op, tallies []uint8) *node.Buffer
	mergeTallies  func(data []T, op Op, tallies []uint8)
}

func combiningOf[T Integer]() *combining[T] {
	return &combining[T]{
		identity: identityOf[T], apply: postOrdered[T], pack: packCells[T, T], merge: mergePacked[T], mergeCells: mergeCells[T, T],
		startCounting: startCounting[T], packTallies: packCells[T, uint8], mergeTallies: mergeCells[T, uint8],
	}
}

// planCombining settles after how many updates an outbox goes over to cells. They
// cost time and memory for the whole array, so it waits until it has spent as
// much on letters, or has a sign that each of enough threads will bring an update.
func (o *Outbox[T]) planCombining(threads int) {
	elements := o.share.Len()
	if o.toDense = elements/2 + 1; elements <= 2*threads {
		o.toDense = elements/32 + 1
	}
	if o.suitsTallies(threads) {
		o.combine.startCounting(o)
	}
}

func (o *Outbox[T]) openCells() {
	if o.Cells = o.own; o.own != nil {
		return
	}
	o.cells.resize(o.share.Len())
	o.Cells = o.cells.items
	o.Cells[0] = o.combine.identity(o.op)
	const inCache = 1024
	for n := 1; n < len(o.Cells); {
		n += copy(o.Cells[n:], o.Cells[:min(n, inCache)])
	}
}

func (o *Outbox[T]) divideCells(parcels []parcel, header envelope) []parcel {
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
func (o *Outbox[T]) packFor(owner int, header envelope) *node.Buffer {
	base, end, d := o.share.Bases()[owner], o.share.Bases()[owner+1], &o.drafts[owner]
	var cells []T
	switch {
	case o.cells.items != nil:
		cells = o.cells.items[base:end]
	case d.n == 0:
		return o.combine.packTallies(header, Add, o.Tallies[base:end])
	default:
		var sums pooled[T]
		defer sums.release()
		sums.resize(end - base)
		cells = sums.items
		clear(cells)
	}
	if o.Tallies != nil {
		o.combine.mergeTallies(cells, Add, o.Tallies[base:end])
	}
	o.mail = append(o.mail[:0], d.letter)
	o.combine.apply(ItemsOf(cells), o.op, o.mail)
	return o.combine.pack(header, o.op, cells)
}

// orderCells moves the cells from their flat indices to their positions.
func (o *Outbox[T]) orderCells() {
	s := o.share
	var ordered pooled[T]
	ordered.resize(s.Len())
	var runs []layout.Run
	for owner := range s.Ranks() {
		runs = s.Runs(runs[:0], owner, s.Whole())
		for _, r := range runs {
			for k := range r.N {
				ordered.items[s.Bases()[owner]+r.Offset+k] = o.Cells[r.Flat+k*r.Step]
			}
		}
	}
	o.cells.release()
	o.cells, o.Cells = ordered, nil
}

func identityOf[T Integer](op Op) T {
	least, greatest := extremes[T]()
	return [...]T{Min: greatest, Max: least}[op]
}

// packCells returns all the cells, in as few bytes each as they fit, with that
// number as the flag; or a letter of those that have changed, if that is shorter.
func packCells[T, C Integer](header envelope, op Op, cells []C) *node.Buffer {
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
		var d draft[T]
		d.grow(changed)
		for offset, cell := range cells {
			if cell != identity {
				d.add(offset, T(cell))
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

func narrowed[N, T Integer](header envelope, cells []T) *node.Buffer {
	header.flag = uint32(sizeOf[N]())
	b, values := newMessage[N](header, len(cells))
	for k, cell := range cells[:len(values)] {
		values[k] = N(cell)
	}
	return b
}

func mergePacked[T Integer](data []T, op Op, packed *node.Buffer) {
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

func mergeCells[T, N Integer](data []T, op Op, cells []N) {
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

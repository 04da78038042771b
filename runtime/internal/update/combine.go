package update

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/number"
)

// Additions, minima and maxima of integers commute. A rank that makes many, for
// the size of the array, combines them in a cell for each element, and sends
// each owner the results.

// combining is what that needs to know of an integer type.
type combining struct {
	empty      func(cells element.Items, op Op)                     // fills them with the identity
	pack       func(header int, op Op, cells element.Items) Message // without a buffer if no cell has changed
	merge      func(data element.Items, op Op, width int, packed []byte)
	mergeCells func(data element.Items, op Op, cells element.Items)

	newCounter   func(*outbox) counting
	packTallies  func(header int, tallies []uint8) Message
	mergeTallies func(data element.Items, tallies []uint8)
}

func combiningOf[T number.Integer]() *combining {
	return &combining{
		empty: func(cells element.Items, op Op) { element.Fill(element.As[T](cells), identityOf[T](op)) },
		pack: func(header int, op Op, cells element.Items) Message {
			return packCells[T](header, op, element.As[T](cells))
		},
		merge: func(data element.Items, op Op, width int, packed []byte) {
			mergePacked(element.As[T](data), op, width, packed)
		},
		mergeCells: func(data element.Items, op Op, cells element.Items) {
			mergeCells(element.As[T](data), op, element.As[T](cells))
		},

		newCounter:   newCounter[T],
		packTallies:  func(header int, tallies []uint8) Message { return packCells[T](header, Add, tallies) },
		mergeTallies: func(data element.Items, tallies []uint8) { mergeCells(element.As[T](data), Add, tallies) },
	}
}

// planCombining settles after how many updates an outbox goes over to cells. They
// cost time and memory for the whole array, so it waits until it has spent as
// much on scatters, or has a sign that each of enough threads will bring an update.
func (o *outbox) planCombining(threads int) {
	elements := o.shard.Len()
	if o.toDense = elements/2 + 1; !o.patch.box.Empty() {
		return // most updates are made in place
	}
	if o.frameWhole(); elements <= 2*threads {
		o.toDense = elements/32 + 1
	}
	if o.suitsTallies(threads) {
		o.startCounting()
	}
}

func (o *outbox) openCells() {
	o.frameWhole()
	if o.Cells = o.shard.Data; !o.own {
		o.cells = o.shard.Type.Borrow(o.shard.Len())
		o.Cells = o.cells.Items
		o.combine.empty(o.Cells, o.op)
	}
}

func (o *outbox) divideCells(messages []Message) []Message {
	s := o.shard
	if !o.ordered {
		o.orderCells()
	}
	for owner := range o.outgoing {
		if owner == s.Rank {
			continue
		}
		if m := o.packFor(owner); m.Buffer != nil {
			m.Peer = owner
			messages = append(messages, m)
		}
	}
	return messages
}

// packFor brings an owner's cells, tallies and scatter together.
func (o *outbox) packFor(owner int) Message {
	base, end, d := o.shard.Bases()[owner], o.shard.Bases()[owner+1], &o.outgoing[owner]
	t := o.shard.Type
	var cells element.Items
	switch {
	case o.cells.N > 0:
		cells = t.Cut(o.cells.Items, base, end)
	case d.N == 0:
		return o.combine.packTallies(o.store.header, o.Tallies[base:end])
	default:
		sums := t.Borrow(end - base)
		defer sums.Release()
		cells = sums.Items
		clear(t.Bytes(cells))
	}
	if o.Tallies != nil {
		o.combine.mergeTallies(cells, o.Tallies[base:end])
	}
	o.scatters = append(o.scatters[:0], d.Scatter)
	o.store.posted(cells, o.op, o.scatters)
	return o.combine.pack(o.store.header, o.op, cells)
}

// orderCells moves the cells from their flat indices to their positions.
func (o *outbox) orderCells() {
	s, t := o.shard, o.shard.Type
	ordered := t.Borrow(s.Len())
	var runs []layout.Run
	for owner := range s.Ranks() {
		runs = s.Runs(runs[:0], owner, s.Whole())
		for _, r := range runs {
			row := element.Row(s.Bases()[owner]+r.Offset, r.Flat, r.Step, r.N)
			t.Move(ordered.Items, o.Cells, &row)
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
// number as the width; or a scatter of those that have changed, if that is shorter.
func packCells[T, C number.Integer](header int, op Op, cells []C) Message {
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
		return Message{}
	case changed*element.SizeOf[element.Pair[T]]()/2 < len(cells)*width:
		d, size := openMessage{Scatter: element.Scatter{Size: element.SizeOf[T]()}}, (changed+1)/2*element.SizeOf[element.Pair[T]]()
		d.grow(header, size, false)
		for offset, cell := range cells {
			if cell != identity {
				*(*T)(d.Add(offset)) = T(cell)
			}
		}
		return d.seal(0, size)
	case width == element.SizeOf[T]():
		return narrowed[T](header, cells)
	case width == 1:
		return narrowed[uint8](header, cells)
	case width == 2:
		return narrowed[uint16](header, cells)
	}
	return narrowed[uint32](header, cells)
}

func narrowed[N, T number.Integer](header int, cells []T) Message {
	b, values := element.WithHeader[N](header, len(cells))
	for k, cell := range cells[:len(values)] {
		values[k] = N(cell)
	}
	return Message{Buffer: b, Width: element.SizeOf[N]()}
}

func mergePacked[T number.Integer](data []T, op Op, width int, packed []byte) {
	switch width {
	case element.SizeOf[T]():
		mergeCells(data, op, element.AllIn[T](packed))
	case 1:
		mergeCells(data, op, element.AllIn[uint8](packed))
	case 2:
		mergeCells(data, op, element.AllIn[uint16](packed))
	default:
		mergeCells(data, op, element.AllIn[uint32](packed))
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

package engine

import (
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Sweep takes a rank's threads in runs for which each of some closed-form reads
// is a plain slice: its lane. Those that need nothing remote come first.
type Sweep struct {
	Runs []layout.Run // of the block that the lanes are bound to
	Row  int          // the current one

	needs []Need
	plan  *sweepPlan
	all   []layout.Run
	cut   []layout.Run // the memory of Runs, where they are parts

	tile  int
	block block
}

// A Need is what the threads of a sweep ask of one halo.
type Need struct {
	Halo     *Copy  // nil for a need that is never met
	Lanes    uint64 // a bit for each of its pattern's reads that has one
	Interior bool   // its other reads must be local
}

// A block is some rows and columns of a tile.
type block struct{ row, rows, column, columns int }

// Elements that are not adjacent are first copied, a block at a time. The block
// stays in the first cache, and has enough rows to use the cache lines that a
// transpose loads.
const (
	packedRows     = 32
	packedElements = 4096
)

// blockRows keeps the runs of a block in the first cache.
const blockRows = 64

// Sweep starts the one sweep that a block can have at a time.
func (x *Exec) Sweep(needs []Need) *Sweep {
	s, key := &x.sweep, x.print
	s.Runs, s.needs, s.all, s.tile = nil, append(s.needs[:0], needs...), x.Runs(), -1
	for _, need := range needs {
		var pushed digest.Digest
		if need.Halo != nil {
			pushed = need.Halo.route.key
		}
		if key = key.With(uint64(pushed)).With(need.Lanes); need.Interior {
			key = key.With(1)
		}
	}
	s.plan = x.domain.space.plans().sweeps.get(key, func() *sweepPlan { return planSweep(s.all, s.needs) })
	return s
}

// Rest returns the threads that the sweep leaves out.
func (s *Sweep) Rest() []layout.Run { return s.plan.rest }

// NextBlock moves to the first run of the next block, and reports whether there is one.
func (s *Sweep) NextBlock() bool {
	b, tiles := &s.block, s.plan.tiles
	if s.tile < 0 || !tiles[s.tile].advance(b) {
		if s.tile++; s.tile == len(tiles) {
			clear(s.needs)
			return false
		}
		*b = tiles[s.tile].first()
	}
	t := &tiles[s.tile]
	within := block{b.row - t.row, b.rows, b.column - t.column, b.columns}
	for k := range t.places {
		p, read := &t.places[k], s.plan.reads[k]
		halo := s.needs[read.need].Halo
		if p.in == inTable {
			halo.Wait()
		}
		halo.bind(read.ordinal, p, within)
	}
	if s.Runs, s.Row = s.all[b.row:][:b.rows], 0; t.whole && b.columns == t.columns {
		return true
	}
	s.cut = append(s.cut[:0], s.Runs...)
	s.Runs = s.cut
	for k := range s.Runs {
		s.Runs[k].Cut(b.column, b.column+b.columns)
	}
	return true
}

func (t *tile) first() block {
	b := t.block
	if b.rows = min(b.rows, blockRows); t.packs {
		b.rows = min(b.rows, packedRows)
		b.columns = min(b.columns, packedElements/b.rows)
	}
	return b
}

// advance moves b down the tile, and then across, and reports whether it is still inside.
func (t *tile) advance(b *block) bool {
	whole := t.first()
	if b.row += b.rows; b.row == t.row+t.rows {
		b.row, b.column = t.row, b.column+b.columns
	}
	b.rows, b.columns = min(whole.rows, t.row+t.rows-b.row), min(whole.columns, t.column+t.columns-b.column)
	return b.columns > 0
}

// A Lane is where one read finds its elements, for each row of a block.
type Lane struct {
	Row     element.Items // the first; the bounds of all have been checked
	RowStep int           // in bytes
	packed  element.Items
}

func (c *Copy) bind(read int, p *place, b block) {
	for len(c.Lanes) <= read {
		c.Lanes = append(c.Lanes, Lane{})
	}
	l, t := &c.Lanes[read], c.share.Type
	items, offset, rowStep, n := c.share.Data, p.offset+b.row*p.rowStep+b.column*p.step, p.rowStep, b.columns
	if p.in == inTable {
		items = c.table.Items
	}
	if p.packs {
		// The padding keeps the rows from competing for a few sets of the cache.
		width := b.columns + 8
		if l.packed.N < b.rows*width {
			l.packed = t.Make(b.rows * width)
		}
		if p.in != nowhere {
			t.Mover.PackBlock(l.packed, width, items, element.Strided{Offset: offset, Step: p.step, RowStep: p.rowStep, Rows: b.rows, Columns: b.columns})
		}
		items, offset, rowStep = l.packed, 0, width
	} else if p.step != 1 {
		n = 1
	}
	_ = element.As[struct{}](items)[offset+(b.rows-1)*rowStep:][:n]
	l.Row, l.RowStep = t.Cut(items, offset, offset+n), rowStep*t.Size
}

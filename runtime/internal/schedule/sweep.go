package schedule

import (
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Need is what the threads of a sweep ask of one table.
type Need struct {
	Halo     *Table // nil for a need that is never met
	Lanes    uint64 // a bit for each of its pattern's reads that has one
	Interior bool   // its other reads must be local
}

// SweepKey adds to the digest of some threads all else that their plan depends on.
func SweepKey(key digest.Digest, needs []Need) digest.Digest {
	for _, need := range needs {
		var pushed digest.Digest
		if need.Halo != nil {
			pushed = need.Halo.Route.Key
		}
		if key = key.With(uint64(pushed)).With(need.Lanes); need.Interior {
			key = key.With(1)
		}
	}
	return key
}

// A Sweep goes through a plan, a block of threads at a time.
type Sweep struct {
	needs []Need
	plan  *SweepPlan
	all   []layout.Run
	cut   []layout.Run // the memory of the block's runs, where they are parts

	tile  int
	block block
}

// Start goes to before the first block of the plan for some runs and needs.
func (s *Sweep) Start(plan *SweepPlan, runs []layout.Run, needs []Need) {
	s.plan, s.all, s.needs, s.tile = plan, runs, needs, -1
}

// Stop lets go of the plan and the runs.
func (s *Sweep) Stop() { s.plan, s.all = nil, nil }

// Rest returns the threads that the sweep leaves out.
func (s *Sweep) Rest() []layout.Run { return s.plan.rest }

// Advance moves to the next block, if there is one, and returns the needs whose
// tables must be filled before Bind.
func (s *Sweep) Advance() (awaits []int, ok bool) {
	tiles := s.plan.tiles
	if s.tile < 0 || !tiles[s.tile].advance(&s.block) {
		if s.tile++; s.tile == len(tiles) {
			return nil, false
		}
		s.block = tiles[s.tile].first()
	}
	return tiles[s.tile].awaits, true
}

// Bind points the tables' lanes at the block, and returns its runs.
func (s *Sweep) Bind() []layout.Run {
	b, t := &s.block, &s.plan.tiles[s.tile]
	within := block{b.row - t.row, b.rows, b.column - t.column, b.columns}
	for k, read := range s.plan.reads {
		s.needs[read.need].Halo.bind(read.ordinal, &t.places[k], within)
	}
	runs := s.all[b.row:][:b.rows]
	if t.whole && b.columns == t.columns {
		return runs
	}
	s.cut = append(s.cut[:0], runs...)
	for k := range s.cut {
		s.cut[k].Cut(b.column, b.column+b.columns)
	}
	return s.cut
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

func (t *Table) bind(read int, p *place, b block) {
	for len(t.Lanes) <= read {
		t.Lanes = append(t.Lanes, Lane{})
	}
	l, elements := &t.Lanes[read], t.shard.Type
	items, offset, rowStep, n := t.shard.Data, p.offset+b.row*p.rowStep+b.column*p.step, p.rowStep, b.columns
	if p.in == inTable {
		items = t.Values.Items
	}
	if p.packs {
		// The padding keeps the rows from competing for a few sets of the cache.
		width := b.columns + 8
		if l.packed.N < b.rows*width {
			l.packed = elements.Make(b.rows * width)
		}
		if p.in != nowhere {
			elements.Mover.PackBlock(l.packed, width, items, element.Strided{Offset: offset, Step: p.step, RowStep: p.rowStep, Rows: b.rows, Columns: b.columns})
		}
		items, offset, rowStep = l.packed, 0, width
	} else if p.step != 1 {
		n = 1
	}
	_ = element.As[struct{}](items)[offset+(b.rows-1)*rowStep:][:n]
	l.Row, l.RowStep = elements.Cut(items, offset, offset+n), rowStep*elements.Size
}

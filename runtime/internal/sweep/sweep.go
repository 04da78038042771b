package sweep

import (
	"math/bits"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// The most that a sweep can have.
const MaxLanes, MaxNeeds, LongestRun = 256, 63, 1 << 16

// ByOffset is added to the offset of a thread, to stand for its index where a run has indices that do not follow each other.
const ByOffset = 1 << (bits.UintSize - 2)

// A Sweep goes through a plan, a block of runs at a time.
type Sweep struct {
	Run       layout.Run
	Row, Rows int            // of the run in its block, and of the block
	Columns   int            // of a row, which are fewer than the run's threads if that is several rows
	Await     func(need int) // returns when that need's table is filled

	timing

	rowStep  step
	plan     *Plan
	needs    []Need
	at       cursor
	unbound  bool   // at is a block that has yet to run
	awaited  uint64 // by need
	replicas [MaxNeeds]element.PooledItems
	ramps    []ramp

	Lanes [MaxLanes]Lane
}

// A step is how a run differs from the one a row, or a plane, before it.
type step struct{ index, offset, flat, seq int }

// A Lane is where one read finds its elements in a block.
type Lane struct {
	Items   element.Items // of a slice, the first row's, and the bounds of the others have been checked
	RowStep int           // of a slice in bytes, and of a window in elements

	// In a window, the offset that the first thread's element has if its computed indices are 0,
	// and the steps for the next thread and for each of those.
	Origin, Step int
	Strides      [2]int
}

// A cursor is a block. Its plane, row and column count from the corner of its tile.
type cursor struct {
	pass               passes // 0 at the end
	band, tile         int
	plane, row, column int
	rows               int // that run together from row on; 0 until the first of them has
}

// Start goes to before the first block of a plan, which was made for needs like these.
func (s *Sweep) Start(plan *Plan, needs []Need) {
	s.Stop()
	s.plan, s.needs, s.awaited, s.unbound = plan, needs, 0, true
	s.timing = timing{Clock: s.Clock}
	if s.at = (cursor{pass: plan.passes & -plan.passes}); s.More() && plan.tiles[0].pass != s.at.pass {
		s.advance()
	}
}

// Stop lets go of the plan and of all memory.
func (s *Sweep) Stop() {
	if s.plan == nil {
		return
	}
	for k := range s.plan.lanes {
		s.Lanes[k].Items.First = nil
	}
	for need := range s.plan.replicas {
		s.replicas[need].Release()
	}
	s.plan, s.needs = nil, nil
}

// More reports whether a block may be left.
func (s *Sweep) More() bool { return s.at.pass != 0 }

// NextRow moves to the next run of the block.
func (s *Sweep) NextRow() {
	s.Row++
	s.Run.First[1] += s.rowStep.index
	s.Run.Offset += s.rowStep.offset
	s.Run.Flat += s.rowStep.flat
	s.Run.Seq += s.rowStep.seq
}

// Next moves to the first run of the next block, if there is one and it is of the kind asked
// for: one with lanes, or one whose threads have to look up and check each element.
func (s *Sweep) Next(checked bool) bool {
	if s.timed > 0 {
		s.endBlock()
	}
	if !s.unbound {
		s.advance()
	}
	if s.unbound = true; !s.More() || s.plan.tiles[s.at.tile].checked != checked {
		return false
	}
	c, b, t := &s.at, &s.plan.bands[s.at.band], &s.plan.tiles[s.at.tile]
	s.unbound, s.Run, s.rowStep = false, t.first, t.row
	sampled := s.trial != nil && !checked && (b.columns >= shortestTimedRun || t.folded)
	if c.rows == 0 {
		if c.rows = min(b.together, b.rows-c.row); sampled {
			c.rows = min(c.rows, max(1, s.sample/b.columns))
		}
	}
	columns := t.columns
	if s.Row, s.Rows = 0, c.rows; sampled && c.rows == 1 {
		columns = min(columns, s.sample)
	}
	r := &s.Run
	t.advance(r, c.plane, c.row)
	r.Cut(c.column, min(c.column+columns, r.N))
	if listing := s.plan.listing; listing != nil && s.plan.noIndex && !checked {
		r.First[2], _ = listing.Stretch(r.Offset, 1)
		r.Flat = ByOffset + r.Offset
	} else if listing != nil {
		r.First[2], r.N = listing.Stretch(r.Offset, r.N)
		r.Flat = r.First[2]
	}
	for waiting := t.awaits &^ s.awaited; waiting != 0; waiting &= waiting - 1 {
		s.await(bits.TrailingZeros64(waiting))
	}
	s.Columns = r.N
	if s.bind(s.plan.placesOf(t), t.folded); t.folded {
		r.N, s.Rows = r.N*s.Rows, 1
	}
	if sampled && r.N >= shortestTimedRun {
		s.timed, s.began = r.N*s.Rows, s.Clock()
	}
	return true
}

// advance moves the cursor to the next block of its pass, or of a later one.
func (s *Sweep) advance() {
	c, p := &s.at, s.plan
	if t := &p.tiles[c.tile]; t.pass == c.pass && c.column+s.Run.N < t.first.N {
		c.column += s.Run.N
		return
	}
	for c.column = 0; ; {
		b := &p.bands[c.band]
		switch next := c.band + 1; {
		case b.passes&c.pass != 0 && c.tile+1 < b.hi:
			c.tile++
		case b.passes&c.pass != 0 && c.row+c.rows < b.rows:
			c.row, c.rows, c.tile = c.row+c.rows, 0, b.lo
		case next < len(p.bands) && p.bands[next].slab == b.slab:
			c.band, c.row, c.rows, c.tile = next, 0, 0, b.hi
		case c.plane+1 < b.planes:
			c.plane, c.band, c.row, c.rows, c.tile = c.plane+1, b.slab, 0, 0, p.bands[b.slab].lo
		case next < len(p.bands):
			*c = cursor{pass: c.pass, band: next, tile: b.hi}
		default:
			later := p.passes &^ (2*c.pass - 1)
			*c = cursor{pass: later & -later}
		}
		if c.pass == 0 || p.tiles[c.tile].pass == c.pass {
			return
		}
	}
}

func (s *Sweep) await(need int) {
	s.awaited |= 1 << need
	halo := s.needs[need].Halo
	if halo == nil {
		return
	}
	if s.Await(need); s.plan.replicas != nil && s.plan.replicas[need].size > 0 {
		r := &s.plan.replicas[need]
		s.replicas[need] = halo.Shard().Type.Borrow(r.size)
		r.moves.fill(s.replicas[need].Items, halo)
	}
}

// bind points the lanes at the block.
func (s *Sweep) bind(places []place, folded bool) {
	c, kinds, lanes := &s.at, s.plan.lanes[:len(places)], s.Lanes[:len(places)]
	var dense element.Items
	memory := [nowhere + 1]*element.Items{inDense: &dense}
	need, size := -1, 0
	for k := range places {
		at, kind, l := &places[k], &kinds[k], &lanes[k]
		if kind.need != need {
			need = kind.need
			halo := s.needs[need].Halo
			shard := halo.Shard()
			memory[inShard], memory[inTable], memory[inReplica], memory[nowhere] = &shard.Data, &halo.Values.Items, &s.replicas[need].Items, &shard.Data
			size = shard.Type.Size
		}
		if at.in == inDense {
			dense = s.needs[need].Halo.Densely()
		}
		items, first, step := memory[at.in], at.First+c.plane*at.Step[0]+c.row*at.Step[1]+c.column*at.Step[2], &at.Step
		if at.packs {
			var steps layout.Extent
			packed := s.pack(k, at, first, *items, &steps, folded)
			items, first, step = &packed, 0, &steps
		}
		if kind.Window {
			strides := step[layout.Counters:]
			l.Items, l.RowStep, l.Step, l.Strides = *items, step[1], step[2], [2]int(strides)
			l.Origin = first - at.lo[0]*strides[0] - at.lo[1]*strides[1] - at.lo[2]
			continue
		}
		n := 1
		if kind.moves {
			n = s.Run.N
		}
		if last := first + (s.Rows-1)*step[1]; min(first, last) < 0 || max(first, last)+n > items.N {
			panic("commopt: a lane leaves its memory")
		}
		l.Items.First, l.Items.N, l.RowStep = unsafe.Add(items.First, first*size), n, step[1]*size
	}
}

// pack returns a copy of a lane's elements in the block, in which adjacent threads have adjacent ones, and sets its steps.
func (s *Sweep) pack(k int, at *place, first int, items element.Items, step *layout.Extent, folded bool) element.Items {
	halo := s.needs[s.plan.lanes[k].need].Halo
	m := element.Move{From: layout.Linear{First: first, Step: at.Step}, Extent: layout.Extent{1, s.Rows, s.Run.N, at.reach[0], at.reach[1], 1}}
	size := s.Run.N
	if at.Step[1] == 0 && !folded {
		m.Extent[1] = 1
	} else if size%32 == 0 {
		size += 8 // so that the rows do not compete for a few sets of the cache
	}
	step[2] = 1
	for _, dim := range [...]int{layout.Counters + 1, layout.Counters, 1} {
		if m.Extent[dim] > 1 {
			step[dim], size = size, size*m.Extent[dim]
		}
	}
	room := halo.Room(k, size)
	if m.To.Step = *step; at.in != nowhere {
		m = m.Simplified()
		halo.Shard().Type.Move(room, items, &m)
	}
	return room
}

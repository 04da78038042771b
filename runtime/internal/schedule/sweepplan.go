package schedule

import (
	"math/bits"
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A SweepPlan divides a rank's threads for some needs, whatever the arrays hold.
type SweepPlan struct {
	reads []laneRead
	tiles []tile
	rest  []layout.Run
}

type laneRead struct{ need, ordinal int }

// A tile is the same stretch of several consecutive runs, over which each read
// moves by constant steps.
type tile struct {
	block
	places []place // by read
	awaits []int   // the needs whose tables it reads
	packs  bool
	whole  bool // it has all the threads of its runs
}

// A place says where a read finds its elements.
type place struct {
	in                    source
	offset, step, rowStep int
	packs                 bool // they are not a slice there
}

type source uint8

const (
	inShard source = iota
	inTable
	nowhere // the threads do not make the read
)

const (
	// A run is cut in at most this many pieces, and one more for each pieceLength threads.
	// Shorter pieces would cost more than looking up each element.
	freePieces  = 8
	pieceLength = 32

	// longestWalk bounds the elements that are looked up for a piece that another read may cut short.
	longestWalk = 4096
)

type planner struct {
	SweepPlan
	needs      []Need
	lines      []span.Line
	places     []place
	memos      []*laneMemo
	nth        int   // of the piece, in its row of threads
	above, row []int // the tiles that the previous run, and this one, lie in
}

// PlanSweep divides some runs into tiles that meet the needs, and the rest.
func PlanSweep(runs []layout.Run, needs []Need) *SweepPlan {
	p := planner{needs: needs}
	for k, need := range needs {
		if need.Halo == nil {
			return &SweepPlan{rest: runs}
		}
		for lanes := need.Lanes; lanes != 0; lanes &= lanes - 1 {
			p.reads = append(p.reads, laneRead{k, bits.TrailingZeros64(lanes)})
			p.memos = append(p.memos, newLaneMemo(&need.Halo.Route.pattern, bits.TrailingZeros64(lanes), runs))
		}
	}
	p.lines, p.places = make([]span.Line, len(p.reads)), make([]place, len(p.reads))
	for row, run := range runs {
		p.above, p.row = p.row, p.above[:0]
		if row > 0 && !sameRow(run, runs[row-1]) {
			p.nth = 0
		}
		for lo, pieces := 0, 0; lo < run.N; pieces++ {
			n, ok := run.N-lo, false
			if pieces < freePieces+lo/pieceLength {
				n, ok = p.piece(run.Part(lo, run.N))
			}
			if ok {
				p.addToTile(block{row, 1, lo, n})
			} else {
				p.rest = append(p.rest, run.Part(lo, lo+n))
			}
			lo, p.nth = lo+n, p.nth+1
		}
	}
	for k := range p.tiles {
		t := &p.tiles[k]
		t.whole = !slices.ContainsFunc(runs[t.row:][:t.rows], func(r layout.Run) bool { return r.N != t.columns })
		for read, at := range t.places {
			if need := p.reads[read].need; at.in == inTable && !slices.Contains(t.awaits, need) {
				t.awaits = append(t.awaits, need)
			}
		}
	}
	waits := func(t tile) int {
		return min(0, slices.IndexFunc(t.places, func(at place) bool { return at.in == inTable }))
	}
	slices.SortStableFunc(p.tiles, func(a, b tile) int { return waits(a) - waits(b) })
	return &SweepPlan{p.reads, p.tiles, p.rest}
}

// piece returns how many of r's first threads go together, and whether they have p.places.
func (p *planner) piece(r layout.Run) (n int, ok bool) {
	for _, need := range p.needs {
		if need.Interior {
			threads := span.Line{At: r.First, Step: layout.Index{2: r.Step}}
			if r.N, ok = threads.Within(need.Halo.Route.interior, r.N); !ok {
				return r.N, false
			}
		}
	}
	for k, memo := range p.memos {
		if memo != nil {
			continue
		}
		if r.N, ok = p.trace(k, r); !ok {
			return r.N, false
		}
	}
	for k, memo := range p.memos {
		if memo != nil {
			p.places[k], r.N, ok = p.recall(k, r)
		} else {
			p.places[k], r.N, ok = p.locate(k, r.N)
		}
		if !ok {
			return r.N, false
		}
	}
	return r.N, true
}

// trace returns for how many of r's first threads the k-th read follows p.lines[k], in range.
func (p *planner) trace(k int, r layout.Run) (n int, ok bool) {
	read := p.reads[k]
	halo := p.needs[read.need].Halo
	if p.lines[k], n, ok = halo.Route.pattern.Along(read.ordinal, r); ok && !p.lines[k].Unread {
		return p.lines[k].Within(halo.shard.Whole(), n)
	}
	return n, ok
}

// locate returns the place of as many of the first n elements of p.lines[k] as have one together.
func (p *planner) locate(k, n int) (at place, count int, ok bool) {
	read := p.reads[k]
	halo := p.needs[read.need].Halo
	at, count, ok = halo.Route.locate(halo.shard.Layout, p.lines[k], n)
	at.packs = at.in == nowhere || at.step != 1 && halo.Route.pattern.Moves(read.ordinal)
	return at, count, ok
}

// locate returns the place of as many of a line's first n elements as have one together.
func (r *Route) locate(array *layout.Layout, line span.Line, n int) (_ place, count int, ok bool) {
	if line.Unread {
		return place{in: nowhere}, n, true
	}
	at, step := line.At, line.Step
	p, adjacent, ok := r.find(array, at)
	switch count, near := line.Within(array.Mine, n); {
	case !ok:
		return p, n, false
	case step == layout.Index{}:
		p.step = 0
		return p, n, true
	case near:
		p.step = (step[0]*array.Count[1]+step[1])*array.Count[2] + step[2]
		return p, count, true
	case step == layout.Index{2: 1} && adjacent > 1:
		return p, min(n, adjacent), true
	case p.in == inShard && step == layout.Index{2: step[2]} && step[2] > 0:
		if count, apart := array.Axes[2].Along(at[2], step[2], n); count > 1 {
			p.step = apart
			return p, count, true
		}
	}
	for count = 1; count < min(n, longestWalk); count++ {
		at = layout.Index{at[0] + step[0], at[1] + step[1], at[2] + step[2]}
		next, _, found := r.find(array, at)
		if !found || next.in != p.in {
			break
		}
		if count == 1 {
			p.step = next.offset - p.offset
		} else if next.offset != p.offset+count*p.step {
			break
		}
	}
	return p, count, true
}

// find returns the place of an element, and how many from it on are known to be adjacent there.
func (r *Route) find(array *layout.Layout, at layout.Index) (p place, adjacent int, ok bool) {
	if slot, adjacent := r.finder.Find(array.Flat(at[0], at[1], at[2])); adjacent > 0 {
		return place{in: inTable, offset: slot, step: 1}, adjacent, true
	}
	offset := array.Position(at[0], at[1], at[2]) - array.Base
	return place{in: inShard, offset: offset, step: 1}, 1, uint(offset) < uint(array.Share())
}

// addToTile puts a piece under a tile that it continues, or begins a new one.
func (p *planner) addToTile(b block) {
	for len(p.above) > 0 && p.tiles[p.above[0]].column < b.column {
		p.above = p.above[1:]
	}
	if len(p.above) > 0 && p.tiles[p.above[0]].extend(b, p.places) {
		p.row = append(p.row, p.above[0])
		return
	}
	packs := slices.ContainsFunc(p.places, func(at place) bool { return at.packs })
	p.row, p.tiles = append(p.row, len(p.tiles)), append(p.tiles, tile{block: b, places: slices.Clone(p.places), packs: packs})
}

func (t *tile) extend(b block, places []place) bool {
	if b.column != t.column || b.columns != t.columns {
		return false
	}
	for k, at := range places {
		if old := t.places[k]; at.in != old.in || at.step != old.step || t.rows > 1 && at.offset != old.offset+t.rows*old.rowStep {
			return false
		}
	}
	for k, at := range places {
		t.places[k].rowStep = (at.offset - t.places[k].offset) / t.rows
	}
	t.rows++
	return true
}

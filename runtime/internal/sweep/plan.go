package sweep

import (
	"math/bits"
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A Need is some reads of one table that are to have lanes of one kind.
type Need struct {
	Halo  *schedule.Table // nil for a need that no thread meets
	Reads [2]uint64       // a bit for each, by its place in the pattern
	Kind
}

// A Kind says how a loop takes elements from a lane. The zero Kind is a slice with one for each
// thread of a run, or with just one if the read does not depend on the threads' last index.
type Kind struct {
	Window   bool  // the loop computes offsets instead, from the lane's steps
	Computed uint8 // a bit for each axis of the array whose index is part of that offset
	Adjacent bool  // the loop takes the step between the threads of a run to be 1
}

// Options say what a loop can bear.
type Options struct {
	InOrder bool // its threads have to run in row-major order
	Joined  bool // a run may be several rows: the loop uses no index, or is flat
	Flat    bool // it finds each thread's row from a [Sweep.Ramp], and all its slices have an element for each
	NoIndex bool // the loop has one, and needs it only to name a thread that fails
	Rim     Rim
}

// Key adds to the digest of some threads all else that their plan depends on.
func Key(key digest.Digest, needs []Need, opts Options) digest.Digest {
	for _, need := range needs {
		var pushed digest.Digest
		if need.Halo != nil {
			pushed = need.Halo.Key()
		}
		key = key.With(uint64(pushed) + digest.Bits(need.Window, need.Adjacent)<<3 + uint64(need.Computed)).With(need.Reads[0] + need.Reads[1]*0x9e3779b97f4a7c15)
	}
	return opts.Rim.addTo(key) + digest.Digest(digest.Bits(opts.InOrder, opts.Joined, opts.Flat, opts.NoIndex))
}

// A Plan divides a rank's threads for some needs, whatever the arrays hold.
type Plan struct {
	lanes    []lane
	bands    []band
	tiles    []tile
	places   []place    // for each tile that has lanes, by lane
	replicas []replicas // by need, if there are any
	passes   passes

	// In a layout by owner, the tiles are of positions. A run then ends where the indices jump, unless the loop uses none.
	listing *layout.Listing
	noIndex bool
}

type lane struct {
	need, read int
	Kind
	moves bool // with the threads' last index
}

// A band is some tiles, side by side, that have the same planes and rows of threads.
type band struct {
	planes, rows int
	lo, hi       int // of its tiles
	slab         int // the first band of the same planes
	together     int // rows that a tile runs before the next one does
	columns      int // the most that a tile runs at a time
	passes       passes
}

// A tile is a box of threads over which each lane is linear.
type tile struct {
	first      layout.Run
	at         layout.Index // the local indices of its first thread
	row, plane step
	lap        int // how far the last index moves from row to row
	columns    int // that run together
	places     int // its first
	pass       passes
	checked    bool // it has no lanes
	folded     bool // the rows of a block make one run
	awaits     uint64
}

// The tiles are taken in passes, unless their order matters.
type passes uint8

const (
	atHand passes = 1 << iota
	awaiting
	checked
)

// Shorter tiles cost more than it does to look up each element.
const (
	freeTiles, threadsPerTile     = 512, 32
	freeColumns, threadsPerColumn = 16, 24
)

type planner struct {
	*Plan
	Options
	needs      []Need
	domain     *layout.Layout
	mine       layout.Box // local indices
	unmet      bool
	lap        int              // if the rows of a tile are blocks of a line
	threads    [3]layout.Linear // the indices in the tile that is being fitted
	seq        layout.Linear    // and the threads' places among the rank's
	box        layout.Extent
	duplicates []replica
}

// NewPlan divides this rank's threads in a box into tiles.
func NewPlan(domain *layout.Layout, box layout.Box, needs []Need, opts Options) *Plan {
	p := planner{Plan: new(Plan), Options: opts, needs: needs, domain: domain, mine: domain.Local(box)}
	if p.listing, p.noIndex = domain.Listed(), opts.NoIndex; p.listing != nil {
		positions := domain.Axes[2]
		positions.Listing = nil
		p.domain, p.unmet = layout.New(domain.Rank, positions), opts.Rim != Rim{}
	}
	count := 0
	for _, need := range needs {
		count += bits.OnesCount64(need.Reads[0]) + bits.OnesCount64(need.Reads[1])
	}
	p.InOrder = p.InOrder || count == 0 && p.Rim == Rim{}
	p.lanes, p.places = make([]lane, 0, count), make([]place, 0, count)
	for k, need := range needs {
		p.unmet = p.unmet || need.Halo == nil
		for word, reads := range need.Reads {
			for ; reads != 0 && !p.unmet; reads &= reads - 1 {
				pattern, read := &need.Halo.Route.Pattern, 64*word+bits.TrailingZeros64(reads)
				p.lanes = append(p.lanes, lane{k, read, need.Kind, need.Window || opts.Flat || pattern.AxesOf(pattern.Reads[read][:]...)[2]})
			}
		}
	}
	if p.lap = lapOf(domain, needs); p.lap > 0 {
		p.byLaps()
	} else {
		p.bySlabs()
	}
	return p.Plan
}

func (p *planner) bySlabs() {
	for at := p.mine.Lo; !p.mine.Empty() && at[0] < p.mine.Hi[0]; {
		slab, planes := len(p.bands), p.mine.Hi[0]-at[0]
		for at[1] = p.mine.Lo[1]; at[1] < p.mine.Hi[1]; {
			b := p.band(at, layout.Index{planes, p.mine.Hi[1] - at[1], p.mine.Hi[2] - at[2]})
			b.slab, planes, at[1] = slab, b.planes, at[1]+b.rows
			p.bands = append(p.bands, b)
		}
		// What is linear in a box is so in a part of it.
		for k := slab; k < len(p.bands); k++ {
			p.bands[k].planes = planes
			p.arrange(&p.bands[k], len(p.bands) == slab+1)
		}
		at[0] += planes
	}
}

// lapOf returns how far apart a rank's blocks of a block-cyclic line are, if those can be the rows of a tile, and otherwise 0.
func lapOf(domain *layout.Layout, needs []Need) int {
	a := &domain.Axes[2]
	if domain.Dims > 1 || a.Cycle <= 1 || slices.ContainsFunc(needs, func(n Need) bool { return n.Computed != 0 }) {
		return 0
	}
	return a.Cycle * a.Ranks
}

func (p *planner) byLaps() {
	cycle := p.domain.Axes[2].Cycle
	for at := p.mine.Lo; at[2] < p.mine.Hi[2]; {
		left := p.mine.Hi[2] - at[2]
		size := layout.Index{1, 1, min(cycle-at[2]%cycle, left)}
		if size[2] == cycle {
			size[1] = left / cycle
		}
		b := p.band(at, size)
		p.arrange(&b, false)
		b.slab, b.together, at[2] = len(p.bands), 1, at[2]+b.rows*size[2] // the code for a line has no loop over rows
		p.bands = append(p.bands, b)
	}
}

// band adds the tiles of as many rows, from a thread on, as can be cut alike, within a box of some size.
func (p *planner) band(at, size layout.Index) band {
	b, end := band{planes: size[0], rows: size[1], lo: len(p.tiles)}, at[2]+size[2]
	for cuts, short := 0, false; at[2] < end; cuts++ {
		t := p.start(at, layout.Index{b.planes, b.rows, end - at[2]})
		short = short || cuts >= freeColumns+(at[2]-p.mine.Lo[2])/threadsPerColumn
		if p.unmet || p.onRim() || len(p.lanes) > 0 && (short || len(p.tiles) >= freeTiles+t.first.Seq/threadsPerTile) {
			t.checked = true
		} else {
			p.fit(&t)
		}
		b.planes, b.rows, t.first.N = p.box[0], p.box[1], p.box[2]
		p.tiles, at[2] = append(p.tiles, t), at[2]+t.first.N
	}
	b.hi = len(p.tiles)
	return b
}

// start returns the tile from a thread on, of at most some size, whose indices are evenly spaced.
func (p *planner) start(local, size layout.Index) (t tile) {
	d, mine := p.domain, &p.mine
	p.box, p.threads = layout.Once, [3]layout.Linear{}
	for axis, place := range d.Place() {
		s := d.Axes[axis].StrideAt(place, local[axis], size[axis])
		p.threads[axis].First, p.threads[axis].Step[axis], p.box[axis], t.first.First[axis] = s.First, s.Step, s.N, s.First
	}
	t.row = step{p.threads[1].Step[1], d.Count[2], p.threads[1].Step[1] * d.Size[2], mine.Hi[2] - mine.Lo[2]}
	t.plane = step{p.threads[0].Step[0], d.Count[1] * d.Count[2], p.threads[0].Step[0] * d.Size[1] * d.Size[2], (mine.Hi[1] - mine.Lo[1]) * t.row.seq}
	r := &t.first
	t.at = local
	r.Step, r.Flat = p.threads[2].Step[2], d.Flat(r.First[0], r.First[1], r.First[2])
	r.Offset = local[0]*t.plane.offset + local[1]*t.row.offset + local[2]
	r.Seq = (local[0]-mine.Lo[0])*t.plane.seq + (local[1]-mine.Lo[1])*t.row.seq + local[2] - mine.Lo[2]
	if cycle := d.Axes[2].Cycle; p.lap > 0 {
		p.threads[1].Step[1], p.threads[2].Step[1], p.box[1] = 0, p.lap, size[1]
		t.row, t.lap = step{0, cycle, p.lap, cycle}, p.lap
	}
	p.seq = layout.Linear{First: r.Seq, Step: layout.Extent{t.plane.seq, t.row.seq, 1}}
	return t
}

// fit shrinks a tile until each lane has a place in it.
func (p *planner) fit(t *tile) {
	t.places = len(p.places)
	for _, l := range p.lanes {
		at, ok := p.place(l)
		if !ok {
			t.checked, p.places = true, p.places[:t.places]
			return
		}
		if p.places = append(p.places, at); at.in != inShard && at.in != nowhere {
			t.awaits |= 1 << l.need
		}
	}
}

package wave

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/lookup"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A Wave is one run of a compiled wavefront.
type Wave struct {
	// The present threads: those from At on, up to the last index End.
	At        layout.Index
	End, Step int
	Flat      int // the flat index that At would have with a last index of 0

	*Order
	*plan
	exec    *engine.Exec
	arrays  []*Rows
	key     digest.Digest
	started bool

	mine     interval // the places of the rank's rows
	strip    int
	row      int      // the next one's place
	left     interval // the places of the present row's columns that are still to run
	arrived  int      // the strips before this one have
	upstream []int
	later    []int
}

// New returns the wave of a block whose compiled code is about to start.
func New(o *Order, x *engine.Exec) *Wave { return &Wave{Order: o, exec: x, key: o.key()} }

// Hold returns the rows of an array, which Next fills.
func (w *Wave) Hold(s *engine.Share, tag int) *Rows {
	at := slices.IndexFunc(w.arrays, func(r *Rows) bool { return r.share == s })
	if at < 0 {
		at, w.arrays = len(w.arrays), append(w.arrays, &Rows{Array: s.Layout, use: use{layout: s.Layout}, share: s, tag: tag})
	}
	return w.arrays[at]
}

// Use notes some accesses to the rows, in closed form.
func (w *Wave) Use(r *Rows, p span.Pattern, updates bool) {
	if updates {
		r.updates = append(r.updates, p)
	} else {
		r.reads = append(r.reads, p)
	}
	w.key = w.key.With(uint64(p.Digest())).With(uint64(r.share.Domain().LayoutKey())).Ints(slices.Index(w.arrays, r), len(r.updates))
}

// plans are those that a rank has made.
type plans = lookup.Recent[digest.Digest, *plan]

// Fits reports whether the ranks can work together. It is the same on all.
func (w *Wave) Fits() bool {
	world := w.domain.World()
	if world.Waves == nil {
		world.Waves = &plans{Limit: 32}
	}
	w.plan = world.Waves.(*plans).Get(w.key, func() *plan {
		var uses []use
		for _, r := range w.arrays {
			uses = append(uses, r.use)
		}
		return w.newPlan(uses, world.Node().Config().Jitter)
	})
	return w.fits
}

func (w *Wave) start() {
	me, key := w.domain.World().Rank(), w.key
	for k, r := range w.arrays {
		if r.arrayPlan, key = &w.ofArrays[k], key.With(uint64(r.share.Identity())); r.updated {
			r.share.Quiesce()
		}
	}
	links := w.exec.Links("the indices used by the wavefront", key)
	for _, r := range w.arrays {
		r.link = links(r.tag)
		r.open()
		r.exchange(&r.fetched, false)
	}
	if threads := w.threadsOf(me); !threads.Empty() {
		w.mine.lo, w.mine.hi = w.places(w.first, threads)
		all := slices.Collect(w.ranks())
		at := slices.Index(all, me)
		w.upstream, w.later = all[:at], all[at+1:]
	}
	w.started, w.Step, w.strip, w.row = true, w.steps[2], w.skew*w.mine.lo/w.width-1, w.mine.hi
}

// columns returns the places of those that a strip has in the row at a place.
func (w *Wave) columns(strip, row int) interval {
	return interval{strip * w.width, (strip + 1) * w.width}.plus(-w.skew * row).meet(interval{0, w.domain.Extent(w.first + 1)})
}

// Next moves to the next threads that differ only in their last index. If there are none, it ends the wavefront and returns false.
func (w *Wave) Next() bool {
	if !w.started {
		w.start()
	}
	for w.left.empty() {
		if w.row < w.mine.hi {
			w.At[w.first], w.left, w.row = w.nth(w.first, w.row), w.columns(w.strip, w.row), w.row+1
		} else if !w.nextStrip() {
			w.finish()
			return false
		}
	}
	last := w.left
	if w.first == 0 {
		w.At[1], last = w.nth(1, w.left.lo), interval{0, w.domain.Extent(2)}
		w.left.lo++
	} else {
		w.left = interval{}
	}
	w.At[2], w.End, w.Flat = w.nth(2, last.lo), w.nth(2, last.hi), w.domain.Layout().Flat(w.At[0], w.At[1], 0)
	return true
}

// nextStrip sends what later ranks need of the present one, and waits for what earlier ones have of the next.
func (w *Wave) nextStrip() bool {
	defer w.domain.World().Recorder.Work().End()
	me, columns := w.domain.World().Rank(), w.domain.Extent(w.first+1)
	// A rank gets all of a strip before the next one gets any, since that may have to wait for it before it gives a credit.
	for _, reader := range w.later {
		for _, r := range w.arrays {
			w.send(r, me, reader)
		}
	}
	if w.strip++; w.mine.empty() || w.strip*w.width-w.skew*(w.mine.hi-1) >= columns {
		return false
	}
	for ; w.arrived <= w.strip; w.arrived++ {
		for _, writer := range w.upstream {
			for _, r := range w.arrays {
				w.receive(r, writer, me)
			}
		}
	}
	w.row = w.mine.lo
	if w.skew > 0 { // the rows before have ended
		w.row = max(w.row, (w.strip*w.width-columns)/w.skew)
	}
	return true
}

// passed returns the elements that a writer may update in a strip and a reader holds, and how many they are.
func (w *Wave) passed(r *Rows, strip, writer, reader int) (parts []element.Items, n int) {
	written, width := w.written(r.Array, r.arrayPlan, w.threadsOf(writer)), r.Array.Size[rowAxis(r.Array)+1]
	if r.Array.Dims == 1 {
		if !r.passesOn || strip != 0 || written.empty() || r.held[reader] == nil {
			return nil, 0
		}
		return []element.Items{r.share.Type.Cut(r.All[0], written.lo, written.hi)}, written.hi - written.lo
	}
	for _, held := range r.held[reader] {
		held = held.meet(written)
		for row := held.lo; row < held.hi; row++ {
			places := w.columns(strip, w.place(w.first, row-r.shift))
			if places.empty() {
				continue
			}
			threads := places.times(w.steps[w.first+1]).plus(w.nth(w.first+1, 0))
			if c := (interval{threads.lo + r.columns.lo, threads.hi + r.columns.hi - 1}).meet(interval{0, width}); !c.empty() && !r.columns.empty() {
				part := r.share.Type.Cut(r.All[row], c.lo*(rowLength(r.Array)/width), c.hi*(rowLength(r.Array)/width))
				parts, n = append(parts, part), n+part.N
			}
		}
	}
	return parts, n
}

func (w *Wave) send(r *Rows, writer, reader int) {
	if parts, n := w.passed(r, w.strip, writer, reader); n > 0 {
		t := r.share.Type
		b, values := message.NewItems(r.link.Stamp(), t, n)
		for _, part := range parts {
			t.Copy(values, 0, part, 0, part.N)
			values = t.From(values, part.N)
		}
		r.link.SendOneWay(reader, b)
	}
}

func (w *Wave) receive(r *Rows, writer, reader int) {
	if parts, n := w.passed(r, w.arrived, writer, reader); n > 0 {
		t, b := r.share.Type, r.link.ReceiveOneWay(writer)
		values := message.Items(b, t, n)
		for _, part := range parts {
			t.Copy(part, 0, values, 0, part.N)
			values = t.From(values, part.N)
		}
		b.Release()
	}
}

func (w *Wave) finish() {
	defer w.domain.World().Recorder.Work().End()
	for _, r := range w.arrays {
		if r.updated {
			r.exchange(&r.returned, true)
			r.share.Publish()
		}
		r.copies.Release()
	}
}

package sweep

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/span"
)

// An index is one of a read: its form, and its value for a thread and a counter from 0 to trips-1.
type index struct {
	form  span.Ref
	trips int
	value func(thread layout.Index, counter int) int
}

func randomIndex(rng *rand.Rand, p *span.Pattern, n int) index {
	axis, by, times := 1+rng.IntN(2), rng.IntN(5)-2, []int{1, 1, 1, 2, -1, 0}[rng.IntN(6)]
	if times < 0 {
		by += n - 1
	}
	with := func(op span.Op, a span.Ref, k int) span.Ref { return p.Add(span.Node{Op: op, A: a, K: k}) }
	x := index{with(span.Plus, with(span.Times, span.Ref(axis), times), by), 1, func(t layout.Index, c int) int { return t[axis]*times + by + c }}
	if rng.IntN(3) == 0 {
		x.trips = 1 + rng.IntN(20)
		x.form = p.Add(span.Node{Op: span.Sum, A: x.form, B: p.Add(span.Node{Op: span.Between, A: span.Zero, B: with(span.Const, 0, x.trips-1)})})
	}
	switch plain := x.value; rng.IntN(3) {
	case 0:
		x.form, x.value = with(span.Mod, with(span.Plus, x.form, 2*n), n), func(t layout.Index, c int) int { return (plain(t, c) + 2*n) % n }
	case 1:
		x.form, x.value = with(span.Min, with(span.Max, x.form, 0), n-1), func(t layout.Index, c int) int { return min(max(plain(t, c), 0), n-1) }
	}
	return x
}

func randomAxes(rng *rand.Rand, ranks int) []layout.Axis {
	deal := func(most int) layout.Deal {
		return layout.Deal{N: 1 + rng.IntN(most), Cycle: []int{0, 0, 0, 1, 5}[rng.IntN(5)]}
	}
	return layout.Product(ranks, deal(24), deal(80))
}

// numbered returns a shard in which each element is its flat index.
func numbered(l *layout.Layout) *element.Shard {
	items := make([]int, l.Share())
	for _, r := range l.Runs(nil, l.Rank, l.Whole()) {
		for k := range r.N {
			items[r.Offset+k] = r.Flat + k*r.Step
		}
	}
	return &element.Shard{Layout: l, Type: element.Plain(element.SizeOf[int]()), Data: element.ItemsOf(items)}
}

// pushed returns a rank's table, filled with what the others would send.
func pushed(p *span.Pattern, threads, array []layout.Axis, rank int) *schedule.Table {
	routeOf := func(rank int) (*element.Shard, *schedule.Route) {
		domain, s := layout.New(rank, threads...), numbered(layout.New(rank, array...))
		return s, schedule.ClosedRoute(1, p, domain, domain.Whole(), s.Layout)
	}
	t := new(schedule.Table)
	t.Reset(routeOf(rank))
	t.Open()
	for _, part := range t.Route.Parts {
		s, r := routeOf(part.Owner)
		sent := r.Sends[slices.IndexFunc(r.Sends, func(out schedule.Send) bool { return out.To == rank })]
		t.Fill(part, s.Encode(0, &sent.Selection), 0)
	}
	return t
}

func runs(s *Sweep, checked bool) func(func() bool) {
	return func(yield func() bool) {
		for s.Next(checked) {
			for ; s.Row < s.Rows && yield(); s.NextRow() {
			}
		}
	}
}

func TestEachThreadRunsOnceAndFindsItsElements(t *testing.T) {
	rng, s := rand.New(rand.NewPCG(1, 2)), &Sweep{Await: func(int) {}}
	var now time.Duration
	s.Clock = func() time.Duration { now += time.Duration(rng.IntN(3000)); return now }
	all, withLanes := 0, 0
	for trial := range 1500 {
		ranks := 1 + rng.IntN(4)
		threads, axes, rank, opts := randomAxes(rng, ranks), randomAxes(rng, ranks), rng.IntN(ranks), Options{InOrder: rng.IntN(3) == 0}
		if rng.IntN(2) == 0 {
			axes = threads
		}
		var p span.Pattern
		p.Reset()
		row, column := randomIndex(rng, &p, axes[0].N), randomIndex(rng, &p, axes[1].N)
		p.Reads = []span.Read{{span.Zero, row.form, column.form}}
		need := Need{Halo: pushed(&p, threads, axes, rank), Reads: [2]uint64{1}}
		computed := [3]bool{1: row.trips > 1 || rng.IntN(8) == 0, 2: column.trips > 1}
		for axis, is := range computed {
			if is {
				need.Window, need.Computed = true, need.Computed|1<<axis
			}
		}
		domain, array := layout.New(rank, threads...), need.Halo.Shard().Layout
		var order []int
		if s.Start(NewPlan(domain, domain.Whole(), []Need{need}, opts), []Need{need}); trial%2 == 0 {
			s.Try(new(Trial), 0) // which cuts the blocks smaller until it ends
		}
		for s.More() {
			for range runs(s, false) {
				l := &s.Lanes[0]
				for k := range s.Run.N {
					thread := s.Run.Part(k, k+1)
					order, withLanes = append(order, thread.Seq), withLanes+1
					for trip := range row.trips * column.trips {
						i, j := row.value(thread.First, trip/column.trips), column.value(thread.First, trip%column.trips)
						var got int
						if offset := l.Origin + s.Row*l.RowStep + k*l.Step; !need.Window {
							got = *(*int)(unsafe.Add(l.Items.First, s.Row*l.RowStep+min(k, l.Items.N-1)*element.SizeOf[int]()))
						} else if computed[1] && computed[2] {
							got = element.As[int](l.Items)[offset+i*l.Strides[1]+j]
						} else if computed[1] {
							got = element.As[int](l.Items)[offset+i*l.Strides[1]]
						} else {
							got = element.As[int](l.Items)[offset+j]
						}
						if !array.Has(0, i, j) || got != array.Flat(0, i, j) {
							t.Fatalf("trial %d: thread %v gets element %d for (%d, %d)", trial, thread.First, got, i, j)
						}
					}
				}
			}
			for range runs(s, true) {
				for k := range s.Run.N {
					order = append(order, s.Run.Seq+k)
				}
			}
		}
		if !opts.InOrder {
			slices.Sort(order)
		}
		for k, seq := range order {
			if k != seq || len(order) != domain.Share() {
				t.Fatalf("trial %d: %d threads run as %v", trial, domain.Share(), order)
			}
		}
		all += len(order)
	}
	if withLanes < all/3 {
		t.Errorf("only %d of %d threads have lanes", withLanes, all)
	}
}

func TestPlansDoNotGrowWithTheArray(t *testing.T) {
	const n = 1 << 18
	l := layout.New(0, layout.Grid(1, n, n, n)...)
	var p span.Pattern
	p.Reset()
	for _, by := range []int{n - 1, 1} {
		var read span.Read
		for axis := range read {
			read[axis] = p.Add(span.Node{Op: span.Mod, A: p.Add(span.Node{Op: span.Plus, A: span.Ref(axis), K: by}), K: n})
		}
		p.Reads = append(p.Reads, read)
	}
	halo := new(schedule.Table)
	halo.Reset(&element.Shard{Layout: l}, schedule.ClosedRoute(1, &p, l, l.Whole(), l))
	if plan := NewPlan(l, l.Whole(), []Need{{Halo: halo, Reads: [2]uint64{3}}}, Options{}); len(plan.tiles) != 27 || plan.passes != atHand {
		t.Errorf("a wrapped stencil has %d tiles, in the passes %b", len(plan.tiles), plan.passes)
	}

	thin := layout.New(0, layout.Grid(1, 1<<40, 3)...)
	if plan := NewPlan(thin, thin.Whole(), nil, Options{Joined: true}); len(plan.tiles) != 1 || plan.tiles[0].first.N != thin.Len() {
		t.Errorf("the rows of a thin array are not one run: %+v", plan.tiles)
	}
}

// Each table is tried with both of its ways to an element.
func TestFinelyDealtArraysAreReadDensely(t *testing.T) {
	for _, cycle := range []int{1, 3, 8} {
		for rank := range 3 {
			const n = 50
			threads := []layout.Axis{{N: n, Ranks: 3}, {N: n, Ranks: 1}}
			array := []layout.Axis{{N: n, Ranks: 1}, {N: 2 * n, Ranks: 3, Cycle: cycle}}
			var p span.Pattern
			p.Reset()
			p.Reads = []span.Read{{span.Zero, 1, p.Add(span.Node{Op: span.Times, A: 2, K: 2})}}
			halo, domain := pushed(&p, threads, array, rank), layout.New(rank, threads...)
			plan := NewPlan(domain, domain.Whole(), []Need{{Halo: halo, Reads: [2]uint64{1}}}, Options{})
			if len(plan.tiles) != 1 || plan.tiles[0].checked {
				t.Fatalf("blocks of %d: rank %d has the tiles %+v", cycle, rank, plan.tiles)
			}
			dense := halo.Route.DenseOf(halo.Shard().Layout)
			halo = pushed(&p, threads, array, rank) // a route that is made anew has to fit the old plan
			items := element.As[int](halo.Densely())
			for i := domain.Mine.Lo[1]; i < domain.Mine.Hi[1]; i++ {
				for j := 0; j < 2*n; j += 2 {
					offset := dense.Offsets(&[3]layout.Linear{1: {First: i}, 2: {First: j}}).First
					if want := i*2*n + j; items[offset] != want || *(*int)(halo.Element(0, i, j)) != want {
						t.Fatalf("blocks of %d: rank %d has %d at (%d, %d)", cycle, rank, items[offset], i, j)
					}
				}
			}
		}
	}
}

func TestManyLookUpsPayForADenseCopy(t *testing.T) {
	axes := []layout.Axis{{N: 1, Ranks: 1}, {N: 1 << 16, Ranks: 2, Cycle: 4}}
	var p span.Pattern
	p.Reset()
	p.Reads = []span.Read{{span.Zero, span.Zero, p.Add(span.Node{Op: span.Plus, A: 2, K: 1})}}
	halo, lookUps := pushed(&p, axes, axes, 0), 1
	for halo.CountLookUp() == nil && lookUps < 1<<16 {
		lookUps++
	}
	if halo.Reset(halo.Shard(), halo.Route); lookUps != 1<<11 || halo.CountLookUp() == nil {
		t.Errorf("it takes %d look-ups, or the next step takes them again", lookUps)
	}
}

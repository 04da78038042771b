package span

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/internal/layout"
)

// concrete is the naive reading of an expression, for one thread.
func (p *Pattern) concrete(ref Ref, at layout.Index) (values []int) {
	n := p.nodes[ref]
	switch n.Op {
	case Axis:
		return []int{at[n.K]}
	case Nothing:
		return nil
	case Const:
		return []int{n.K}
	}
	for _, a := range p.concrete(n.A, at) {
		switch k := n.K; n.Op {
		case Sum, Between:
			for _, b := range p.concrete(n.B, at) {
				if n.Op == Sum {
					values = append(values, a+b)
				}
				for v := a; n.Op == Between && v <= b; v++ {
					values = append(values, v)
				}
			}
		case IfBelow, IfAbove, IfEqual:
			branch := n.C
			if n.Op == IfBelow && a < k || n.Op == IfAbove && a > k || n.Op == IfEqual && a == k {
				branch = n.B
			}
			values = append(values, p.concrete(branch, at)...)
		case Div, Mod:
			if k != 0 {
				values = append(values, map[Op]int{Div: a / k, Mod: a % k}[n.Op])
			}
		case Shr:
			if k >= 0 {
				values = append(values, a>>k)
			}
		default:
			values = append(values, map[Op]int{
				Plus: a + k, Times: a * k, Xor: a ^ k, And: a & k, Or: a | k, Min: min(a, k), Max: max(a, k),
			}[n.Op])
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func (p *Pattern) random(rng *rand.Rand, dims, depth int) Ref {
	if depth == 0 {
		return Ref(2 - rng.IntN(dims))
	}
	n := Node{Op: Nothing + Op(rng.IntN(int(IfEqual))), K: rng.IntN(16) - 4}
	for _, operand := range []*Ref{&n.A, &n.B, &n.C}[:n.Op.operands()] {
		*operand = p.random(rng, dims, rng.IntN(depth))
	}
	return p.Add(n)
}

func randomLayout(rng *rand.Rand, rank, ranks int) *layout.Layout {
	deal := func(n int) layout.Deal {
		if rng.IntN(4) == 0 {
			return layout.Deal{N: n, Edges: []int{0, rng.IntN(n/2 + 1), n/2 + rng.IntN(n/2+1), n}}
		}
		return layout.Deal{N: n, Cycle: max(rng.IntN(5)-1, 0)}
	}
	if rng.IntN(3) > 0 {
		return layout.New(rank, deal(1+rng.IntN(40)).Over(ranks))
	}
	return layout.New(rank, layout.Product(ranks, deal(1+rng.IntN(9)), deal(1+rng.IntN(9)))...)
}

func TestNeedsHoldEveryRead(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for trial := range 10000 {
		ranks := 1 + rng.IntN(6)
		reader := rng.IntN(ranks)
		domain, array := randomLayout(rng, reader, ranks), randomLayout(rng, reader, ranks)
		if trial%8 == 0 { // with enough blocks to be taken by laps
			domain = layout.New(reader, layout.Axis{N: 25*ranks + rng.IntN(100), Ranks: ranks, Cycle: 2 + rng.IntN(2)})
			array = domain
		}
		var p Pattern
		p.Reset()
		read := Read{Zero, Zero, Zero}
		for axis := 3 - array.Dims; axis < 3; axis++ {
			read[axis] = p.random(rng, domain.Dims, 3)
		}
		p.Reads = append(p.Reads, read)

		needs := p.Needs(domain, domain.Whole(), reader, array)
		held, owners := make(map[int][]Lattice), needs.Owners(array)
		for _, owner := range owners {
			if p.IsReader(domain, domain.Whole(), array, owner) {
				held[owner] = needs.From(array, owner)
			}
		}
		for _, run := range domain.Runs(nil, reader, domain.Whole()) {
			for k := range run.N {
				at := run.Part(k, k+1).First
				for _, i := range p.concrete(read[1], at) {
					for _, j := range p.concrete(read[2], at) {
						if !array.Has(0, i, j) {
							continue
						}
						var place, local layout.Index
						place[1], local[1] = array.Axes[1].Locate(i)
						place[2], local[2] = array.Axes[2].Locate(j)
						if !slices.ContainsFunc(held[array.RankAt(place)], func(l Lattice) bool { return l.Has(local) }) {
							t.Fatalf("trial %d: thread %v reads (%d, %d), which is missing: %+v", trial, at, i, j, p)
						}
					}
				}
			}
		}
	}
}

func TestWrappedHaloIsExact(t *testing.T) {
	const n = 1000
	l := layout.New(0, layout.Axis{N: n, Ranks: 4})
	var p Pattern
	p.Reset()
	left := p.Add(Node{Op: Plus, A: 2, K: -1})
	wrapped := p.Add(Node{Op: IfBelow, A: left, K: 0, B: p.Add(Node{Op: Plus, A: left, K: n}), C: left})
	right := p.Add(Node{Op: Mod, A: p.Add(Node{Op: Plus, A: 2, K: 1}), K: n})
	p.Reads = []Read{{Zero, Zero, wrapped}, {Zero, Zero, right}}
	needs := p.Needs(l, l.Whole(), 0, l)
	at := func(local int) []Lattice { return []Lattice{{one(0), one(0), one(local)}} }
	for owner, want := range map[int][]Lattice{1: at(0), 2: nil, 3: at(249)} {
		if got := needs.From(l, owner); !slices.Equal(got, want) {
			t.Errorf("from rank %d: %v, want %v", owner, got, want)
		}
	}
}

func TestDiagonalIsExact(t *testing.T) {
	const n = 64
	threads, array := layout.New(0, layout.Axis{N: n, Ranks: 2}), layout.New(0, layout.Axis{N: n, Ranks: 1}, layout.Axis{N: n, Ranks: 2})
	var p Pattern
	p.Reset()
	p.Reads = []Read{{Zero, 2, p.Add(Node{Op: Plus, A: p.Add(Node{Op: Times, A: 2, K: -1}), K: n - 1})}}
	count := 0
	for _, l := range p.Needs(threads, threads.Whole(), 0, array).From(array, 1) {
		count += l.Len()
	}
	if count != n/2 {
		t.Errorf("%d elements for %d threads", count, n/2)
	}
}

// The work is counted by its allocations.
func TestPeersAreFoundWithoutVisitingAllRanksOrElements(t *testing.T) {
	for _, cycle := range []int{0, 1} {
		work := func(ranks, n int) float64 {
			l := layout.New(ranks/2, layout.Axis{N: n, Ranks: ranks, Cycle: cycle})
			var p Pattern
			p.Reset()
			p.Reads = []Read{{Zero, Zero, p.Add(Node{Op: Plus, A: 2, K: -1})}, {Zero, Zero, p.Add(Node{Op: Plus, A: 2, K: 1})}}
			return testing.AllocsPerRun(1, func() {
				readers, needs := p.Readers(l, l.Whole(), l), p.Needs(l, l.Whole(), l.Rank, l)
				owners := needs.Owners(l)
				if len(readers) > 3 || len(owners) > 3 || len(needs.From(l, l.Rank+1)) != 1 {
					t.Errorf("cycle %d: the readers are %v, and the owners %v", cycle, readers, owners)
				}
			})
		}
		if few, many := work(16, 1<<10), work(1<<16, 1<<40); many > 6*few {
			t.Errorf("cycle %d: %v allocations on 65,536 ranks, and %v on 16", cycle, many, few)
		}
	}
}

func TestAReshapeIsNotFollowedRowByRow(t *testing.T) {
	const n = 1<<28 + 1
	threads, array := layout.New(0, layout.Grid(3, 4*n)...), layout.New(0, layout.Grid(1, n, 4)...)
	var p Pattern
	p.Reset()
	p.Reads = []Read{{Zero, p.Add(Node{Op: Div, A: 2, K: 4}), p.Add(Node{Op: Mod, A: 2, K: 4})}}
	if found := p.Needs(threads, threads.Whole(), 1, array).From(array, 0); len(found) != 1 || found[0].Len() > 4*n/3+8 {
		t.Errorf("a third of the threads need %v", found)
	}
}

func TestBlockCyclicStencilIsPlannedByLaps(t *testing.T) {
	const n, cycle = 1 << 40, 16
	l := layout.New(0, layout.Axis{N: n, Ranks: 4, Cycle: cycle})
	var p Pattern
	p.Reset()
	right := p.Add(Node{Op: Plus, A: 2, K: 1})
	p.Reads = []Read{{Zero, Zero, p.Add(Node{Op: IfBelow, A: right, K: n, B: right, C: None})}}
	needs := p.Needs(l, l.Whole(), 0, l)
	if found := needs.From(l, 1); len(needs.pieces) > 2*cycle || len(found) != 1 || found[0][2] != (stride{First: 0, Step: cycle, N: n / cycle / 4}) {
		t.Errorf("%d pieces need %v of the next rank", len(needs.pieces), found)
	}
}

func TestBoundaryIsCutOffAtOnce(t *testing.T) {
	const n = 1 << 40
	var p Pattern
	p.Reset()
	inside := p.Add(Node{Op: IfAbove, A: 2, K: n - 3, B: None, C: 2})
	p.Reads = []Read{{Zero, Zero, p.Add(Node{Op: IfEqual, A: 2, K: 0, B: None, C: inside})}}
	needs := p.NeedsOf(LatticeOf(layout.Box{Hi: layout.Index{1, 1, n}}))
	if len(needs.pieces) != 1 || needs.pieces[0].threads[2] != from(1, n-3) {
		t.Errorf("the pieces are %+v", needs.pieces)
	}
}

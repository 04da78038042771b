package span

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
)

// A piece is the product of one set per axis of the array.
type piece [3]set

// threads is the product of one stride per axis of the domain.
type threads [3]stride

// splitBudget bounds how often one read halves a box of threads to decide its
// conditions. Past it, an undecided condition contributes both branches.
const splitBudget = 256

type evaluation struct {
	*Pattern
	threads   threads
	undecided int  // an axis whose halving may decide a condition, or -1
	unbounded bool // some value left the range that sets follow
}

// pieces appends what the threads may read.
func (p *Pattern) pieces(pieces []piece, t threads) []piece {
	for _, r := range p.Reads {
		budget := splitBudget
		pieces = p.read(pieces, r, t, &budget)
	}
	return pieces
}

func (p *Pattern) read(pieces []piece, r Read, t threads, budget *int) []piece {
	e := evaluation{Pattern: p, threads: t, undecided: -1}
	var result piece
	for axis, ref := range r {
		e.unbounded = false
		if result[axis] = e.values(ref); e.unbounded {
			result[axis] = set{from(-huge, huge)}
		}
		if len(result[axis]) == 0 {
			return pieces
		}
	}
	if e.undecided < 0 || *budget == 0 {
		return append(pieces, result)
	}
	*budget--
	s := t[e.undecided]
	t[e.undecided].N = s.N / 2
	pieces = p.read(pieces, r, t, budget)
	t[e.undecided] = stride{First: s.First + s.N/2*s.Step, Step: s.Step, N: s.N - s.N/2}
	return p.read(pieces, r, t, budget)
}

func (e *evaluation) values(ref Ref) set {
	n := e.nodes[ref]
	if n.K > huge || n.K < -huge {
		e.unbounded = true
		return nil
	}
	result := e.compute(n)
	if lo, hi := result.bounds(); lo < -huge || hi > huge {
		e.unbounded = true
		return nil
	}
	return result
}

func (e *evaluation) compute(n Node) (result set) {
	switch n.Op {
	case Axis:
		return result.with(e.threads[n.K])
	case Nothing:
		return nil
	case Const:
		return set{one(n.K)}
	case Sum:
		right := e.values(n.B)
		for _, a := range e.values(n.A) {
			for _, b := range right {
				result = result.sum(a, b)
			}
		}
		return result
	case Between:
		lo, _ := e.values(n.A).bounds()
		if _, hi := e.values(n.B).bounds(); lo <= hi {
			return set{from(lo, hi)}
		}
		return nil
	case IfBelow, IfAbove, IfEqual:
		return e.choose(n)
	}
	for _, s := range e.values(n.A) {
		var ok bool
		if result, ok = result.apply(n.Op, s, n.K); !ok {
			e.unbounded = true
		}
	}
	return result
}

func (e *evaluation) choose(n Node) (result set) {
	tested := e.values(n.A)
	lo, hi := tested.bounds()
	var may, mayNot bool
	switch n.Op {
	case IfBelow:
		may, mayNot = lo < n.K, hi >= n.K
	case IfAbove:
		may, mayNot = hi > n.K, lo <= n.K
	default:
		may = slices.ContainsFunc(tested, func(s stride) bool { return within(s, n.K, n.K).N > 0 })
		mayNot = lo < n.K || hi > n.K
	}
	if may && mayNot {
		var used [3]bool
		e.markAxes(n.A, &used)
		for axis, s := range e.threads {
			if used[axis] && s.N > 1 {
				e.undecided = axis
			}
		}
	}
	if may {
		result = e.values(n.B)
	}
	if mayNot {
		result = append(result, e.values(n.C)...)
	}
	return result
}

// Interior returns a large box of this rank's threads that read nothing but
// elements of this rank's share of the array.
func (p *Pattern) Interior(domain *layout.Layout, box layout.Box, array *layout.Layout) layout.Box {
	mine := box.Meet(domain.Mine)
	if mine.Empty() {
		return layout.Box{}
	}
	if p.inside(mine, array.Mine) {
		return mine
	}
	var b layout.Box
	for axis := range b.Lo {
		b.Lo[axis] = (mine.Lo[axis] + mine.Hi[axis]) / 2
		b.Hi[axis] = b.Lo[axis] + 1
	}
	if !p.inside(b, array.Mine) {
		return layout.Box{}
	}
	// Move each face outwards from the centre, by bisection.
	grow := func(face *int, limit int) {
		for good := *face; good != limit; *face = good {
			if *face = limit - (limit-good)/2; p.inside(b, array.Mine) {
				good = *face
			} else if limit > good {
				limit = *face - 1
			} else {
				limit = *face + 1
			}
		}
	}
	for axis := 2; axis >= 0; axis-- {
		grow(&b.Lo[axis], mine.Lo[axis])
		grow(&b.Hi[axis], mine.Hi[axis])
	}
	return b
}

func (p *Pattern) inside(b, share layout.Box) bool {
	var t threads
	for axis := range t {
		t[axis] = from(b.Lo[axis], b.Hi[axis]-1)
	}
	for _, read := range p.pieces(nil, t) {
		for axis, values := range read {
			if lo, hi := values.bounds(); lo < share.Lo[axis] || hi >= share.Hi[axis] {
				return false
			}
		}
	}
	return true
}

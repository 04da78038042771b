package span

import "slices"

// A piece is what a read may reach in some threads: the product of one set per axis of the array.
type piece struct {
	values  [3]set
	read    Read
	threads Lattice
}

// splitBudget bounds how often one read splits a box of threads to decide its
// conditions. Past it, an undecided condition contributes both branches.
const splitBudget = 256

type evaluation struct {
	*Pattern
	threads   Lattice
	undecided int      // an axis whose splitting may decide a condition, or -1
	before    int      // how many threads along that axis to split off
	room      []stride // for the sets
	unbounded bool     // some value left the range that sets follow
}

// pieces appends what one read may reach in some threads.
func (p *Pattern) pieces(pieces []piece, r Read, t Lattice) []piece {
	e, budget := evaluation{Pattern: p}, splitBudget
	return e.read(pieces, r, t, &budget)
}

func (e *evaluation) read(pieces []piece, r Read, t Lattice, budget *int) []piece {
	e.threads, e.undecided = t, -1
	result := piece{read: r, threads: t}
	for axis, ref := range r {
		if result.values[axis] = e.all(ref); len(result.values[axis]) == 0 {
			return pieces
		}
	}
	if e.undecided < 0 || *budget == 0 {
		return append(pieces, result)
	}
	*budget--
	first, second := t.split(e.undecided, e.before)
	return e.read(e.read(pieces, r, first, budget), r, second, budget)
}

// Bounds returns the least and the greatest value that an expression may have in some
// threads, and at most how many it has.
func (p *Pattern) Bounds(ref Ref, threads Lattice) (lo, hi, count int) {
	if p.room == nil {
		p.room = make([]stride, 8)
	}
	e := evaluation{Pattern: p, threads: threads, room: p.room}
	values := e.all(ref)
	lo, hi = values.bounds()
	return lo, hi, values.count()
}

// all is values, or every number if those are unbounded.
func (e *evaluation) all(ref Ref) set {
	e.unbounded = false
	if values := e.values(ref); !e.unbounded {
		return values
	}
	return set{from(-huge, huge)}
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

// newSet returns an empty one. Nearly all get one stride, and would each be allocated.
func (e *evaluation) newSet() set {
	if len(e.room) == 0 {
		e.room = make([]stride, 8)
	}
	s := e.room[:0:1]
	e.room = e.room[1:]
	return s
}

func (e *evaluation) compute(n Node) set {
	switch n.Op {
	case Nothing:
		return nil
	case IfBelow, IfAbove, IfEqual:
		return e.choose(n)
	}
	result := e.newSet()
	switch n.Op {
	case Axis:
		return result.with(e.threads[n.K])
	case Const:
		return result.with(one(n.K))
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
			return result.with(from(lo, hi))
		}
		return nil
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
				e.undecided, e.before = axis, s.N/2
			}
		}
		// A test of an index plus a constant, as at a boundary, is decided by one cut or two.
		if shifted := e.nodes[n.A]; shifted.Op == Axis || shifted.Op == Plus && e.nodes[shifted.A].Op == Axis {
			last := n.K - 1
			if n.Op == IfAbove {
				last++
			}
			e.before = max(within(tested[0], lo, last).N, 1)
		}
	}
	if may {
		result = e.values(n.B)
	}
	if !may && mayNot {
		return e.values(n.C)
	} else if mayNot {
		return append(result, e.values(n.C)...)
	}
	return result
}

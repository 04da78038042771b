package trace

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A scope is code whose end can be jumped to.
type scope struct{ born int }

// An exit is a jump that waits for the end of its scope.
type exit struct {
	to      *scope
	path    path
	born    int
	cond    taint // of the conditions that led to it
	failing bool  // it returns an error, which ends the job, so ranks do not part ways here
}

func (m *machine) statement(n *sketch.Node) {
	switch n.Op {
	case sketch.Declare:
		m.frame.declare(n.N, m.newCell(m.eval(n.Kids[0])))
	case sketch.Assign:
		m.assign(n)
	case sketch.If:
		m.branch(n, m.eval(n.Kids[0]), func() { m.eval(n.Kids[1]) }, func() { m.eval(n.Kids[2]) })
	case sketch.Scope:
		m.scoped(func(s *scope) {
			m.frame.labels[n.N] = s
			m.eval(n.Kids[0])
		})
	case sketch.Jump:
		m.jump(m.frame.labels[n.N], n.Is(sketch.OnError))
	case sketch.Return:
		m.jump(m.frame.end, n.Is(sketch.OnError) || len(n.Kids) > 0 && !m.eval(n.Kids[0]).zero())
	case sketch.Loop:
		m.loop(n, func() value { return m.eval(n.Kids[0]) }, func() { m.eval(n.Kids[1]) })
	case sketch.Range:
		m.rangeLoop(n)
	case sketch.Defer:
		fn, args := m.operands(n.Kids[0])
		m.frame.deferred = append(m.frame.deferred, deferred{n.Kids[0], fn, args, m.guards})
	case sketch.Go:
		fn, args := m.operands(n.Kids[0])
		m.elsewhere(func() { m.invoke(n.Kids[0], fn, args) })
	case sketch.Stop:
		m.lose()
	}
}

func (m *machine) assign(n *sketch.Node) {
	target, source := n.Kids[0], n.Kids[1]
	var v value
	p, index := m.place(target)
	if n.Tok == token.ASSIGN {
		v = m.eval(source)
	} else {
		operand := m.eval(source.Kids[1])
		v = m.arithmetic(source, m.load(p, n), operand)
	}
	if index != nil && v.cause == nil {
		v = m.blur(v, maxValueDepth)
		v.cause, v.agreed = index, false
	}
	if !m.dead {
		m.store(p, v, n, n.Name)
	}
}

// branch runs the arms that cond allows, and joins them.
func (m *machine) branch(n *sketch.Node, cond value, then, otherwise func()) {
	switch {
	case m.dead:
		return
	case cond.constant() && cond.n != 0:
		then()
		return
	case cond.constant():
		otherwise()
		return
	}
	f, start := m.newFork(m.site(n), cond, false), m.path
	a, skipsB := m.arm(f, true, then)
	m.resume(start)
	b, skipsA := m.arm(f, false, otherwise)
	a.skips, b.skips = union(a.skips, skipsA), union(b.skips, skipsB)
	if a.dead != b.dead {
		a.remaining, b.remaining = a.remaining.and(f.presence(true)), b.remaining.and(f.presence(false))
	}
	m.join(a, b, f.taint(), f.born)
}

// taint is what the choice of a side passes on. It is unique if one side may have a single thread.
func (f *fork) taint() taint {
	t := taint{marks: marks{partial: f.cond.partial, ambient: f.cond.ambient || f.cond.ranked}, cause: f.cause, spread: f.cond.spread,
		looped: f.loop, aware: f.cond.aware || f.cond.ranked}
	if f.cause != nil && f.cause.Source == knowledge.MapOrder {
		t.cause = nil // most loops over a map have one result in any order
	}
	if f.cond.picks != 0 {
		t.spread = unique
	}
	return t
}

// arm runs one side of a fork. It returns where that ends, and the skips that
// its jumps leave to the other side.
func (m *machine) arm(f *fork, outcome bool, body func()) (end path, skips []skip) {
	before, outer := m.skips, m.guards
	m.guards = &guard{f, outcome, outer}
	body()
	m.guards = outer
	for _, e := range slices.Backward(m.exits) {
		if e.born < f.born {
			break
		} else if e.failing || e.born < f.armed {
			continue
		}
		skips = union(skips, []skip{{f, !outcome, e.to}})
		for _, s := range before { // those that were skipped for a while, are now skipped for longer
			if s.until.born > e.to.born {
				skips = union(skips, []skip{{s.fork, !s.outcome, e.to}})
			}
		}
	}
	if f.armed = m.tick(); m.dead && skips == nil {
		f.sides[truth(outcome)].unseen = true
	}
	return m.path, skips
}

func (m *machine) jump(to *scope, failing bool) {
	if m.dead {
		return
	}
	e := &exit{to: to, path: m.path, born: m.tick(), failing: failing}
	for _, g := range m.conditions(to.born) {
		t := g.taint()
		if e.cond = m.blend(e.cond, t); t.spread == unique {
			e.cond.spread = unique
		}
	}
	m.exits, m.dead = append(m.exits, e), true
}

// scoped runs body, and joins the jumps to its end.
func (m *machine) scoped(body func(*scope)) {
	s, earlier := &scope{born: m.tick()}, len(m.exits)
	body(s)
	var arrived []*exit
	open := slices.DeleteFunc(m.exits[earlier:], func(e *exit) bool {
		if e.to == s {
			arrived = append(arrived, e)
		}
		return e.to == s
	})
	m.exits = m.exits[:earlier+len(open)]
	succeeds := !m.dead || slices.ContainsFunc(arrived, func(e *exit) bool { return !e.failing })
	for _, e := range slices.Backward(arrived) {
		switch {
		case !e.failing:
			m.join(e.path, m.path, e.cond, e.born)
		case !succeeds || e.cond.cause == nil:
			m.join(e.path, m.path, taint{spread: e.cond.spread, failed: true}, e.born)
		}
	}
	if ends := func(k skip) bool { return k.until.born >= s.born }; slices.ContainsFunc(m.skips, ends) {
		m.skips = slices.DeleteFunc(slices.Clone(m.skips), ends)
	}
}

// loop runs body with the values that it starts with, and again with those that it may have later.
func (m *machine) loop(n *sketch.Node, test func() value, body func()) {
	left, cond, entry, born := path{dead: true}, taint{}, m.path, m.tick()
	defer func(loops, began int) { m.loops, m.loopBegan = loops, began }(m.loops, m.loopBegan)
	m.loops, m.loopBegan = m.loops+1, born
	for round := 0; !m.dead; round++ {
		c := test()
		f, head := m.newFork(m.site(n), c, true), m.path
		if !c.constant() || c.n == 0 {
			cond = m.blend(cond, f.taint())
			m.join(m.path, left, cond, born)
			left = m.path
			m.resume(head)
		}
		if c.zero() || round == 2 || round == 1 && m.loops > maxLoopDepth {
			break
		}
		outer := m.guards
		m.guards = &guard{f, true, outer}
		body()
		if m.guards = outer; round == 0 && !m.dead {
			m.widen(entry, born)
		}
	}
	m.resume(left)
}

// widen joins the end of a loop's first round with its start.
func (m *machine) widen(entry path, born int) {
	end := m.path
	var rows []*cell
	for _, c := range m.context.rows {
		if c.value.n == stale {
			rows = append(rows, c)
		}
	}
	m.join(end, entry, taint{looped: true}, born)
	for _, c := range rows { // in the second round, a row that the first made stale is so for certain
		m.set(c, constant(stale))
	}
}

func (m *machine) rangeLoop(n *sketch.Node) {
	over, key, element := m.eval(n.Kids[0]), n.Kids[1], n.Kids[2]
	round := func(k, v value) {
		if key.Op == sketch.Declare {
			m.frame.declare(key.N, m.newCell(k))
		}
		if element.Op == sketch.Declare {
			m.frame.declare(element.N, m.newCell(v))
		}
		m.eval(n.Kids[3])
	}
	if n.Is(sketch.Iterator) && over.fn != nil {
		m.invoke(n, over, []value{{fn: m.yield(round)}})
		return
	}
	more := taint{marks: over.marks, cause: over.cause, spread: over.spread}
	if n.Is(sketch.Stream) {
		more.marks = m.marksIn(over)
	} else if n.Is(sketch.Map) {
		more.marks = more.and(marks{partial: m.growth(over)})
	}
	unordered := n.Is(sketch.Map) || n.Is(sketch.Iterator) && over.made
	if unordered || n.Is(sketch.Iterator|sketch.Stream) || m.context.block != nil && !n.Is(sketch.Integer) {
		more.cause = nil
	}
	if unordered && (key.Op == sketch.Declare || element.Op == sketch.Declare) {
		more.cause = m.newCause(knowledge.MapOrder, n)
	}
	m.loop(n, func() value { return m.unknown(more) }, func() {
		k, v := m.unknown(taint{}), m.opaque()
		if unordered || n.Is(sketch.Iterator|sketch.Stream) {
			k = m.opaque()
		}
		if element.Op == sketch.Declare && !n.Is(sketch.Iterator) {
			v = m.load(m.elements(over), n)
			if p := more.partial; p != nil && p.holder != Input && v.partial.origin() == p.origin() {
				v = m.mark(v, nil) // some are missing, but those that are there are right
			}
		}
		// Ranks that go over different ranges may divide the work by them.
		k.ranked, v.ranked = over.ranked, v.ranked || over.ranked
		if p := more.partial; p != nil && p.holder == Input && n.Is(sketch.Iterator) {
			k, v = m.mark(k, p), m.mark(v, p)
		}
		if unordered && m.context.block == nil {
			k.spread, v.spread = unique, unique // so that a test of either can pick one entry
		}
		round(k, v)
	})
}

// yield makes a loop's body into a function. A jump out of it goes straight to its scope.
func (m *machine) yield(round func(k, v value)) *closure {
	frame, context := m.frame, m.context
	return &closure{native: func(args []value) value {
		if caller := m.frame; m.context == context && !frame.done {
			m.frame = frame
			args = append(slices.Clip(args), m.opaque(), m.opaque())
			round(args[0], args[1])
			m.frame = caller
		}
		return constant(1)
	}}
}

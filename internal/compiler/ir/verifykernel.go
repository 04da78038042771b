package ir

import "maps"

// access checks that a read or update has what its route needs.
func (v *verifier) access(e *Expr) {
	a := e.AsAccess()
	for _, form := range a.Forms {
		v.require(!form.Any(followsThread), "the form of %s has a number that is not shared", e)
	}
	if v.Stage < Routed {
		return
	}
	v.require(a.Op.IsRead() && a.Route != Logged || !a.Op.IsRead() && a.Route <= Own || a.Route == InRows, "%s cannot be %s", e, routeNames[a.Route])
	v.require(a.Array != nil || a.Route == Logged || a.Route == Awaited, "%s is %s, and its array is not known", e, routeNames[a.Route])
	v.require(a.Route != Closed || len(a.Forms) == a.Dims, "%s is closed, and lacks a form", e)
	v.require(a.Route != Awaited || v.context == inBody || v.context == inWorklist, "%s is awaited outside a worklist", e)
	t := a.Transfer
	if a.Route == Own && !a.Op.IsRead() || !v.require(t != nil, "%s has no transfer", e) {
		return
	}
	v.require(t.Route == a.Route && t.Array == a.Array && a.Ordinal < len(t.Sinks) && t.Sinks[a.Ordinal].AsAccess() == a, "%s is no sink of its transfer", e)
	v.require(a.Route != Streamed || t.Inspector != nil, "%s is streamed, and has no inspector", e)
	if v.context != inBody && (a.Route == Closed || a.Route == Streamed) {
		v.require(v.progress[t] == Wait, "%s is read before the wait for it", e)
	}
}

func followsThread(f *Form) bool {
	return f.K.Any(func(e *Expr) bool { return e.Kind == Touch || e.Kind == Local && !e.AsVar().Shared })
}

// steps checks that each transfer is requested once, and then waited for once.
func (v *verifier) steps(steps []*Step) {
	for _, s := range steps {
		switch t := s.Transfer; s.Kind {
		case Threads:
			for _, late := range s.Loop.Late {
				v.wait(late)
			}
			v.loop(s.Loop, inLoop)
		case Request:
			v.require(v.progress[t] != Request && v.progress[t] != Wait, "%s is requested twice", t.Sinks[0])
			if v.progress[t] = Request; t.Inspector != nil {
				v.loop(t.Inspector, inInspector)
			}
		case Wait:
			v.wait(t)
		case Once:
			v.stmts([]*Stmt{s.Stmt})
		case Control:
			v.header(s.Stmt)
			v.scoped(func() { v.defineCounters(s.Stmt); v.steps(s.Steps); v.stmts(s.Stmt.Post) })
			v.scoped(func() { v.steps(s.Else) })
		case Phases:
			v.steps(s.Steps)
		}
	}
}

func (v *verifier) wait(t *Transfer) {
	v.require(v.progress[t] == Request, "the wait for %s does not follow its request", t.Sinks[0])
	v.progress[t] = Wait
}

func (v *verifier) loop(l *Loop, c context) {
	check := func(list []*Stmt, c context) {
		inner := *v
		inner.start(c, maps.Clone(v.visible))
		inner.states = len(l.States)
		inner.stmts(list)
		v.faults = inner.faults
	}
	check(l.Body, c)
	check(l.Indexed, c)
	for n, state := range l.States {
		v.require(Ends(state), "control runs off the end of state %d", n)
		check(state, inWorklist)
	}
}

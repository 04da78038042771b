package backend

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/live"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A loop with closed accesses is written twice. In the first copy each is an index into
// memory that the runtime has found and checked from the forms, and it starts before the halos
// have arrived. The second takes the threads that are left, and checks each index:
//
//	v[k] = Halo(uHalo, i-1)
//
//	sweep := x.Sweep(uHalo.Lanes(0))
//	for sweep.Next() { ... v[k] = uIMinus1[k] }
//	for sweep.NextChecked() { ... v[k] = uHalo.Get(i-1) }
func sweep(k *kernel) {
	for _, n := range k.nests() {
		if n.threads.Swept && n.loop.Plan.Sweeps {
			split(k, n)
		}
	}
	loop.Each(k.Body, func(s *loop.Stmt) {
		s.Rewrite(func(e *loop.Expr) *loop.Expr {
			switch op := e.Op.(type) {
			case loop.Halo:
				if !op.Op.IsRead() {
					return placeOf(e.Args[0], e.Args[1:])
				}
				return e.Args[0].Method("Get"+suffix(op.Dims), e.Type, e.Args[1:]...).Doing(e.Effects)
			case loop.InRange:
				return e.Args[0].Method("Check", e.Type, e.Args[1:]...).Doing(e.Effects)
			}
			return e
		})
	})
}

// A sweeper collects what the first copy needs.
type sweeper struct {
	*kernel
	nest
	lanes    []lane
	members  []lane // of slices of halos
	provided []*loop.Expr
	sites    map[*ir.Access]int // the places of some updates in their pattern
}

func split(k *kernel, rest nest) {
	s := &sweeper{kernel: k, nest: nest{rest.loop, loop.Clone(rest.threads)[0]}, sites: make(map[*ir.Access]int)}
	offRim := s.leaveRim()
	before := live.In(s.threads.Body, isSafe, nil)
	fluxes := s.findFluxes()
	s.findLanes()
	for _, f := range fluxes {
		s.declare(f)
	}
	loop.Each(s.threads.Body, func(stmt *loop.Stmt) { stmt.Rewrite(s.direct) })
	// What only gave a lane its index goes too, provided that it would not have panicked.
	after := live.In(s.threads.Body, isSafe, func(stmt *loop.Stmt) bool { return !before[stmt] && !live.IsRemovable(stmt, live.IsIdle) })
	s.threads.Body = live.Without(s.threads.Body, func(stmt *loop.Stmt) bool {
		if !after[stmt] {
			s.provide(slices.Concat(stmt.Lhs, stmt.Rhs))
		}
		return !after[stmt]
	})
	needs := slices.Concat(s.laneNeeds(), s.memberNeeds(), offRim)
	for _, condition := range s.provided {
		needs = append(needs, s.call("Provided", loop.Handle, condition))
	}
	if needs == nil {
		return
	}
	if s.threads.HasMembers = s.members != nil; offRim != nil {
		s.fillOnlyRim(rest)
	}
	both := []*loop.Stmt{s.threads, rest.threads}
	if rest.threads.Checked = true; rest.loop.Plan.InOrder {
		needs = append(needs, s.call("InOrder", loop.Handle))
		both = []*loop.Stmt{{Kind: loop.For, Rhs: []*loop.Expr{s.threads.Rhs[0].Method("More", loop.Bool)}, Body: both}}
	}
	rest.need(needs...)
	rest.loop.Body = loop.Replace(rest.loop.Body, func(stmt *loop.Stmt) []*loop.Stmt {
		if stmt == rest.threads {
			return both
		}
		stmt.Init = stmt.Init && stmt.Lhs[0].Var() != rest.threads.Rhs[0].Var() // two loops share the sweep
		return []*loop.Stmt{stmt}
	})
}

// direct replaces an access that looks an element up, or checks it, by one that does not.
func (s *sweeper) direct(e *loop.Expr) *loop.Expr {
	switch e.Op.(type) {
	case loop.Halo:
		return s.throughMember(s.throughLane(e))
	case loop.InRange:
		if indices := e.Args[2:]; !slices.ContainsFunc(indices, isUnsafe) {
			s.provide(indices)
			s.provided = append(s.provided, e.Args[0].Method("AllInRange", loop.Bool))
			return e.Args[1]
		}
	}
	return e
}

// isSafe is isIdle under the provisos of e's nodes.
func isSafe(e *loop.Expr) bool {
	return e.Safe != nil || e.Effects&^live.Harmless == 0 && !slices.ContainsFunc(e.Args, isUnsafe)
}

func isUnsafe(e *loop.Expr) bool { return !isSafe(e) }

// provide notes the conditions under which some expressions may be left out.
func (s *sweeper) provide(omitted []*loop.Expr) {
	for _, e := range omitted {
		if e.Safe == nil {
			s.provide(e.Args)
		} else {
			s.provided = append(s.provided, e.Safe.Conditions...)
		}
	}
}

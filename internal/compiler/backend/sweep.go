package backend

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A closed read has a lane if its index moves by a constant step along most of a run
// of threads. The runtime then finds its elements from the form, as a slice. So a loop
// that reads halos is written twice. The sweep has the lanes and no indices, and starts
// before the halos have arrived. The threads that are left look each element up:
//
//	v[k] = Halo(uHalo, i-1)
//
//	sweep := x.Sweep(uHalo.Lanes(0))
//	for sweep.Next() { ... v[k] = uIMinus1[k] }
//	uHalo.Wait()
//	for ... sweep.Rest() { ... v[k] = uHalo.Get(i-1) }

// maxLanes is how many of a transfer's reaches the runtime can give lanes.
const maxLanes = 64

func sweep(k *kernel) {
	for _, n := range k.nests() {
		if len(n.loop.Plan.Split) > 0 {
			split(k, n)
		}
	}
	loop.Each(k.Body, func(s *loop.Stmt) {
		s.Rewrite(func(e *loop.Expr) *loop.Expr {
			if read, ok := e.Op.(loop.Halo); ok {
				return e.Args[0].Method("Get"+suffix(read.Dims), e.Type, e.Args[1:]...).Doing(e.Effects)
			}
			return e
		})
	})
}

// A sweeper collects what the swept copy needs.
type sweeper struct {
	*kernel
	nest
	sweep    *loop.Expr
	halos    map[*ir.Transfer]*loop.Expr
	lanes    map[*ir.Transfer][]int
	interior map[*ir.Transfer]bool
	provided []*loop.Expr
}

func split(k *kernel, rest nest) {
	s := &sweeper{
		kernel: k, nest: nest{rest.loop, loop.Clone(rest.threads)[0]}, sweep: loop.NewVar(loop.Handle, "sweep").Ref(),
		halos: make(map[*ir.Transfer]*loop.Expr), lanes: make(map[*ir.Transfer][]int), interior: make(map[*ir.Transfer]bool),
	}
	byValue := s.run()
	s.threads.Swept, s.threads.Rhs = true, []*loop.Expr{s.sweep}
	before := liveIn(s.threads.Body, isSafe, nil)
	loop.Each(slices.Concat(s.threads.Head, s.threads.Body), func(stmt *loop.Stmt) {
		stmt.Rewrite(func(e *loop.Expr) *loop.Expr {
			if loop.Equal(e, byValue) {
				return s.run()
			}
			return s.read(e)
		})
	})
	// What only gave a lane its index goes too, provided that it would not have panicked.
	after := liveIn(s.threads.Body, isSafe, func(stmt *loop.Stmt) bool { return !before[stmt] && !isRemovable(stmt, isIdle) })
	s.threads.Body = without(s.threads.Body, func(stmt *loop.Stmt) bool {
		if !after[stmt] {
			s.provide(slices.Concat(stmt.Lhs, stmt.Rhs))
		}
		return !after[stmt]
	})
	if needs := s.needs(); needs != nil {
		open := loop.Define(s.sweep.Var(), k.exec.Method("Sweep", loop.Handle, wrapLong(needs)...))
		rest.threads.Rhs[0] = s.sweep.Method("Rest", loop.Handle)
		rest.loop.Body = slices.Insert(rest.loop.Body, 0, open, s.threads)
	}
}

// isSafe is isIdle under the provisos of e's nodes.
func isSafe(e *loop.Expr) bool {
	return e.Safe != nil || e.Effects&^harmless == 0 && !slices.ContainsFunc(e.Args, func(arg *loop.Expr) bool { return !isSafe(arg) })
}

// provide notes the conditions under which some expressions may be left out.
func (s *sweeper) provide(omitted []*loop.Expr) {
	for _, e := range omitted {
		if e.Safe == nil {
			s.provide(e.Args)
			continue
		}
		for _, condition := range e.Safe.Conditions {
			if !slices.ContainsFunc(s.provided, func(known *loop.Expr) bool { return loop.Equal(known, condition) }) {
				s.provided = append(s.provided, condition)
			}
		}
	}
}

func (s *sweeper) read(e *loop.Expr) *loop.Expr {
	read, ok := e.Op.(loop.Halo)
	if !ok || !slices.Contains(s.loop.Plan.Split, read.Transfer) {
		return e
	}
	t, halo, indices := read.Transfer, e.Args[0], e.Args[1:]
	s.halos[t] = halo
	if lane := read.Lane(len(s.plan.Index)); lane != ir.NoLane && !slices.ContainsFunc(indices, func(index *loop.Expr) bool { return !isSafe(index) }) {
		if number := s.reachNumber(t, read.Forms); number < maxLanes {
			s.provide(indices)
			s.lanes[t] = append(s.lanes[t], number)
			slice := halo.Method("Lane", types.NewSlice(e.Type), s.sweep, loop.Number(number))
			if lane == ir.Fixed {
				return s.perRun(loop.New(loop.Index{}, e.Type, slice, loop.Number(0)), s.base(read.Array)+"Fixed")
			}
			return s.load(slice, s.laneName(read.Access))
		}
	}
	if t.Strategy != ir.PushArc {
		return e
	}
	s.interior[t] = true
	return halo.Method("Near"+suffix(read.Dims), e.Type, indices...).Doing(ir.Gets)
}

// laneName says which neighbour a read is of, if it is of one.
func (s *sweeper) laneName(a *ir.Access) string {
	name := s.base(a.Array)
	for dim, offset := range a.Offsets {
		axis := strings.ToUpper(string([]rune(s.plan.Index[dim].Name)[:1]))
		if n, known := offset.IntValue(); !known {
			name += axis + "Shifted"
		} else if n > 0 {
			name = fmt.Sprint(name, axis, "Plus", n)
		} else if n < 0 {
			name = fmt.Sprint(name, axis, "Minus", -n)
		}
	}
	if name == s.base(a.Array) {
		name += "Lane"
	}
	return name
}

// needs returns what a thread has to meet to be in the sweep, or nil if that would gain nothing.
func (s *sweeper) needs() (needs []*loop.Expr) {
	for _, t := range s.loop.Plan.Split {
		var numbers []*loop.Expr
		for _, lane := range slices.Compact(slices.Sorted(slices.Values(s.lanes[t]))) {
			numbers = append(numbers, loop.Number(lane))
		}
		if numbers != nil {
			needs = append(needs, s.halos[t].Method("Lanes", loop.Handle, numbers...))
		}
		if s.interior[t] {
			needs = append(needs, s.halos[t].Method("Interior", loop.Handle))
		}
	}
	for _, condition := range s.provided {
		needs = append(needs, s.call("Provided", loop.Handle, condition))
	}
	return needs
}

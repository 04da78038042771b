package backend

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A slice of arrays has a slice of views or halos, and each run of threads a slice of slices:
//
//	basis[j].Get(i)        basisOwn[j][k]
//	f[q].Get(i-1, j)       fIMinus1[q][k]
//	f[q].Get(i-c[q], j)    fWindows[q].Items[fWindows[q].Origin + (i-c[q])*fWindows[q].Row + k]
//
// The threads for which some member lacks an element go to the checked copy of the loop.

// Members is the name of the optimization, which the planner makes.
const Members = "members"

// callForMembers gives a slice of arrays to the function of package rt that takes one: ReadAll for Read.
func callForMembers(k *kernel) {
	isSlice := func(e *loop.Expr) bool { return e.Var() != nil && e.Var().Source != nil && e.Var().Source.Members }
	loop.Each(k.Body, func(s *loop.Stmt) {
		s.Rewrite(func(e *loop.Expr) *loop.Expr {
			if !loop.Is[loop.Call](e) || !loop.Is[loop.Runtime](e.Args[0]) || !slices.ContainsFunc(e.Args, isSlice) {
				return e
			}
			name, args := e.Args[0].Op.(loop.Runtime).Name, slices.Clone(e.Args)
			for at := 1; at < len(args) && name == "Distinct"; at++ {
				if !isSlice(args[at]) {
					args[at] = k.call("Only", loop.Handle, args[at])
				}
			}
			args[0] = runtimeName(k.plan, name+"All")
			return e.With(args...)
		})
	})
}

// member returns the entry for an access's array in a slice that has one for each.
func (t *threadBuilder) member(e *ir.Expr, all *loop.Expr, entry types.Type) *loop.Expr {
	t.file.note(t.plan, Note{Optimization: Members, Pos: e.Pos, Text: "takes the array from a slice, by its place"})
	return loop.New(loop.Index{}, entry, all, t.expr(e.Args[0].Args[1])).Doing(ir.Varies | ir.Panics)
}

// memberRun returns the own elements of the run's threads, in an access's array.
func (t *threadBuilder) memberRun(e *ir.Expr) *loop.Expr {
	a := e.AsAccess()
	slice := types.NewSlice(a.Element)
	return t.member(e, t.perRun(t.view(a).Method("From", types.NewSlice(slice), t.run()), t.base(a.Array)+"Own"), slice)
}

func (t *threadBuilder) ownInMember(e *ir.Expr) *loop.Expr {
	a, run := e.AsAccess(), t.memberRun(e)
	operands := []*loop.Expr{t.view(a), t.place(), run.Args[1]}
	if t.plan.Element != nil {
		operands[1] = loop.Number(0)
	}
	for _, index := range t.plan.Index {
		operands = append(operands, t.variable(index))
	}
	return loop.New(loop.Index{}, a.Element, run, loop.New(loop.InRange{}, loop.Int, operands...).Doing(ir.Panics)).Doing(ir.Gets | ir.Varies)
}

func isOwnInMember(e *loop.Expr) bool {
	return loop.Is[loop.Index](e) && loop.Is[loop.Index](e.Args[0]) && loop.Is[loop.InRange](e.Args[1])
}

func (t *threadBuilder) memberInHalo(e *ir.Expr) *loop.Expr {
	a := e.AsAccess()
	halo := t.member(e, loop.New(loop.Select{Name: "Members"}, loop.Handle, t.handles[a.Transfer]), loop.Handle)
	return loop.New(loop.Halo{Access: a}, a.Element, append([]*loop.Expr{halo}, t.exprs(e.Indices())...)...).Doing(ir.Gets | ir.Panics)
}

// throughMember is throughLane for a member's halo. It returns any other expression as it is.
func (s *sweeper) throughMember(e *loop.Expr) *loop.Expr {
	read, ok := e.Op.(loop.Halo)
	if !ok || !read.OfMember() {
		return e
	}
	l, followed := s.laneOf(e)
	entry, indices := e.Args[0], e.Args[1:]
	if l.halo = entry.Args[0].Args[0].Var(); l.read >= maxReads {
		return e
	} else if !slices.Contains(s.members, l) {
		s.members = append(s.members, l)
	}
	slice, name := types.NewSlice(e.Type), s.base(read.Array)
	table := func(method string, of types.Type, name string) *loop.Expr {
		all := s.perRun(l.halo.Ref().Method(method, types.NewSlice(of), s.threads.Rhs[0], loop.Number(slices.Index(s.members, l))), name)
		return loop.New(loop.Index{}, of, all, entry.Args[1]).Doing(entry.Effects)
	}
	moves := slices.ContainsFunc(followed, func(f *ir.Form) bool { return f.Mentions(len(s.plan.Index) - 1) })
	if !l.window {
		if s.provide(indices); !moves {
			return table("Fixed", e.Type, name+"Fixed")
		}
		return loop.New(loop.Index{}, e.Type, table("Lane", slice, s.laneName(read.Access)), s.place()).Doing(ir.Gets)
	}
	window := table("Window", loop.Handle, name+"Windows")
	field := func(name string, t types.Type) *loop.Expr { return loop.New(loop.Select{Name: name}, t, window) }
	offset := field("Origin", loop.Int)
	for axis, index := range indices {
		if followed[axis] != nil {
			s.provide(indices[axis : axis+1])
			continue
		} else if later := len(indices) - 1 - axis; later > 0 {
			index = loop.Operation(index, token.MUL, field([]string{1: "Row", 2: "Plane"}[later], loop.Int))
		}
		offset = loop.Operation(offset, token.ADD, index)
	}
	if l.adjacent {
		offset = loop.Operation(offset, token.ADD, s.place())
	} else if moves {
		offset = loop.Operation(offset, token.ADD, loop.Operation(s.place(), token.MUL, field("Step", loop.Int)))
	}
	return loop.New(loop.Index{}, e.Type, field("Items", slice), offset).Doing(ir.Gets)
}

// memberNeeds returns one for each lane, in the order of their numbers.
func (s *sweeper) memberNeeds() (needs []*loop.Expr) {
	for _, l := range s.members {
		needs = append(needs, (&sweeper{kernel: s.kernel, lanes: []lane{l}}).laneNeeds()...)
	}
	return needs
}

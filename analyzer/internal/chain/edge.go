package chain

import (
	"slices"

	"github.com/commopt/commopt/analyzer/internal/region"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// Edge returns the shifts of a kernel whose threads lie along a line or a plane, and set the boundary of a grid:
//
//	u.Set(0, j, u.Get(1, j)); u.Set(n-1, j, u.Get(n-2, j))        (1, 0) and (-1, 0)
//
// A rank that has only one side runs such a thread on wrong values for the other. So each update has to depend
// only on elements near it, and no value may decide whether the thread fails or ends. If that is not so, Edge says why.
func Edge(k *ir.Kernel) (steps [][]ir.Shift, whyNot string) {
	f := &flow{Kernel: k, sources: make(map[*ir.Var]reads), updates: make(map[*ir.Access]reads)}
	for f.grown = true; f.grown; {
		f.grown = false
		for _, step := range k.Steps {
			if step.Kind == ir.Threads {
				f.list(step.Loop.Body, nil, false)
			}
		}
	}
	if f.whyNot != "" {
		return nil, f.whyNot
	} else if len(f.order) == 0 {
		return nil, "it sets no element"
	} else if f.seesOwn && f.repeats {
		return nil, "a loop may read what it has updated"
	}
	for at, update := range f.order {
		if at == 0 || f.seesOwn {
			steps = append(steps, nil)
		}
		step := &steps[len(steps)-1]
		for _, read := range f.updates[update] {
			least, greatest, ok := region.Shifts(update, read)
			if !ok {
				return nil, "an update depends on an element that is not at a fixed distance from it"
			}
			for _, shift := range [...]ir.Shift{least, greatest} {
				if !slices.ContainsFunc(*step, func(known ir.Shift) bool { return slices.EqualFunc(known, shift, ir.Equal) }) {
					*step = append(*step, shift)
				}
			}
		}
	}
	return steps, ""
}

// reads are those of the grid that a value depends on.
type reads []*ir.Access

// A flow follows them through a thread's variables, in any order of its statements.
type flow struct {
	*ir.Kernel
	sources map[*ir.Var]reads
	jumps   reads // decide whether any later statement runs
	updates map[*ir.Access]reads
	order   []*ir.Access
	grown   bool

	seesOwn bool // a read may get one of the thread's updates
	repeats bool // an update lies in a loop
	whyNot  string
}

func (f *flow) add(to, more reads) reads {
	for _, read := range more {
		if !slices.Contains(to, read) {
			to, f.grown = append(to, read), true
		}
	}
	return to
}

const mayFail = "what it reads decides whether it fails, or how long it runs"

func (f *flow) list(list []*ir.Stmt, control reads, looped bool) {
	for _, s := range list {
		decided := slices.Concat(control, f.jumps)
		all := slices.Clone(decided)
		for _, e := range slices.Concat(s.Lhs, s.Rhs) {
			all = append(all, f.expr(e, decided, looped)...)
		}
		if len(all) > 0 && (s.Hazard() != 0 || s.IsLoop()) {
			f.whyNot = mayFail
		}
		for _, target := range s.Lhs {
			if v := target.Root(); v != nil && v.Escapes {
				f.whyNot = "it takes the address of a variable"
			} else if v != nil {
				f.sources[v] = f.add(f.sources[v], all)
			}
		}
		if s.Kind == ir.Break || s.Kind == ir.Continue || s.Kind == ir.Return {
			f.jumps = f.add(f.jumps, all)
		}
		for _, inner := range s.Lists() {
			f.list(*inner, all, looped || s.IsLoop())
		}
	}
}

func (f *flow) expr(e *ir.Expr, control reads, looped bool) (value reads) {
	for _, arg := range e.Args {
		if value = append(value, f.expr(arg, control, looped)...); e.ShortCircuits() {
			control = slices.Concat(control, value)
		}
	}
	switch a := e.AsAccess(); {
	case e.Effects&ir.Puts != 0:
		f.whyNot = "it puts into a reducer"
	case e.Kind == ir.Local:
		return f.sources[e.AsVar()]
	case a == nil:
		if e.Effects&(ir.Panics|ir.Raises|ir.Loops) != 0 && len(value)+len(control) > 0 {
			f.whyNot = mayFail
		}
	case len(control) > 0 && !f.isGuarded(a.Array):
		f.whyNot = mayFail
	case !a.Op.IsRead():
		if _, known := f.updates[a]; !known {
			f.order = append(f.order, a)
		}
		f.updates[a], f.repeats = f.add(f.updates[a], slices.Concat(value, control)), f.repeats || looped
		if a.Dims <= len(f.Index) || a.Dims != f.order[0].Dims {
			f.whyNot = "it updates an element that is not its own, nor on the boundary of a grid"
		}
	case a.Dims > len(f.Index):
		f.seesOwn = f.seesOwn || a.Seen || a.InView || a.Aliases != nil || a.Route == ir.Own
		return append(value, a)
	}
	return value
}

// isGuarded reports whether the kernel starts only if an array exists.
func (f *flow) isGuarded(array *ir.Array) bool {
	return slices.ContainsFunc(f.Guards, func(g ir.Guard) bool { return g.Exists() && g.Arrays[0] == array })
}

package compile

import (
	"slices"

	"github.com/commopt/commopt/analyzer/internal/region"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// usage is what the threads do with one array in a class of segments.
type usage struct {
	reads, updates []*ir.Expr
	logged         bool       // its updates cannot go straight to a view
	region         *ir.Region // of the view, unless that has the threads' own elements
	rivals         []*ir.Access
	pushed         map[*ir.Access]bool // reads at the thread's own index that take no view
	settled        bool                // the numbers in its forms do not change during the phase
	order          int
}

func (k *class) of(a *ir.Array) *usage {
	if k = k.root(); k.use == nil {
		k.use = make(map[*ir.Array]*usage)
	}
	if k.use[a] == nil {
		k.use[a] = &usage{order: len(k.use), pushed: make(map[*ir.Access]bool)}
	}
	return k.use[a]
}

// arrays returns those that satisfy a test, in the order of their first use.
func (k *class) arrays(test func(*usage) bool) []*ir.Array {
	all := make([]*ir.Array, len(k.root().use))
	for a, u := range k.root().use {
		all[u.order] = a
	}
	return slices.DeleteFunc(all, func(a *ir.Array) bool { return !test(k.of(a)) })
}

// maySee reports whether a read may be of an element that its thread has updated.
func (u *usage) maySee(read *ir.Access) bool {
	return !u.settled || slices.ContainsFunc(u.updates, func(e *ir.Expr) bool { return !region.Differ(read.Forms, e.AsAccess().Forms) })
}

// findViews decides, from the forms of their indices, which updates go straight to memory.
func (c *compiler) findViews() {
	var classes []*class
	for _, s := range c.segments {
		k := s.class.root()
		k.alone = !slices.Contains(classes, k) && !s.phases && (!s.repeated || s.endsPhase)
		classes = union(classes, []*class{k})
		eachAccess(s.stmts, func(_ *ir.Stmt, e *ir.Expr) {
			a := e.AsAccess()
			k.inspects = k.inspects || a.Op.IsRead() && a.Forms == nil || c.off.Has(plan.Pushing)
			if a.Array != nil && a.Op.IsRead() {
				k.of(a.Array).reads = append(k.of(a.Array).reads, e)
			} else if a.Array != nil {
				k.of(a.Array).updates = append(k.of(a.Array).updates, e)
			}
		})
	}
	for _, k := range classes {
		arrays := k.arrays(func(*usage) bool { return true })
		for _, array := range arrays {
			c.findView(k, array)
		}
		for _, array := range arrays {
			c.findRivals(k, array)
		}
	}
}

func (c *compiler) findView(k *class, array *ir.Array) {
	u := k.of(array)
	u.settled = k.alone || !slices.ContainsFunc(slices.Concat(u.reads, u.updates), c.followsSkeleton)
	if u.logged = u.updates != nil && (array.Lists || c.block.Element != nil); u.logged || !slices.ContainsFunc(u.updates, func(e *ir.Expr) bool { return !isOwn(e) }) {
		return
	}
	inside := u.updates
	u.region = c.regionOf(u, inside)
	if u.logged = u.region == nil || array.Members || !k.alone || c.off.Has(plan.Pushing) || c.off.Has(plan.Regions); u.logged {
		u.region = nil
		return
	}
	for _, read := range u.reads {
		a, wider := read.AsAccess(), append(slices.Clip(inside), read)
		sees := slices.Contains(c.before[a], array) && u.maySee(a)
		if r := c.regionOf(u, wider); r != nil && (sees || !k.inspects && slices.Equal(r.Wide, u.region.Wide)) {
			inside, u.region = wider, r
		}
	}
	for _, forms := range append(u.region.Offsets, u.region.Keys) {
		c.hoistForms(forms)
	}
	for _, e := range inside {
		e.AsAccess().Region = u.region
	}
}

func (c *compiler) regionOf(u *usage, accesses []*ir.Expr) *ir.Region {
	readsBack := slices.ContainsFunc(u.reads, func(read *ir.Expr) bool {
		a := read.AsAccess()
		return slices.Contains(c.before[a], a.Array)
	})
	return region.Of(accesses, len(c.block.Index), readsBack)
}

// findRivals lists the reads of an array that may be of what another thread updates, by any name.
func (c *compiler) findRivals(k *class, array *ir.Array) {
	u := k.of(array)
	regional := k.arrays(func(other *usage) bool { return other.region != nil })
	hidden := slices.ContainsFunc(regional, func(other *ir.Array) bool { return other == array || c.mayAlias(array, other) })
	for _, read := range u.reads {
		a := read.AsAccess()
		u.pushed[a] = hidden
		// Under another name that is updated too, the array fails a guard.
		apart := u.region != nil && (c.regionOf(u, append(slices.Clip(u.updates), read)) != nil ||
			!slices.ContainsFunc(u.updates, func(e *ir.Expr) bool { return !region.Avoids(a.Forms, e.AsAccess().Forms) }))
		if a.Region == nil && !apart && !c.isOfOtherColour(k, a) && (hidden || !isOwn(read)) {
			u.rivals = append(u.rivals, a)
		}
	}
	// With its old value from the halo, a view that lies aside need not be filled.
	if u.updates != nil && !u.logged && !k.inspects && !slices.ContainsFunc(u.updates, func(e *ir.Expr) bool { return e.AsAccess().Op != ir.Set }) &&
		slices.ContainsFunc(u.rivals, func(a *ir.Access) bool { return !u.mayBeAvoidedBy(a) }) {
		for _, read := range u.reads {
			a := read.AsAccess()
			u.pushed[a] = u.pushed[a] || !slices.ContainsFunc(c.before[a], func(other *ir.Array) bool { return other == array || c.mayAlias(array, other) })
		}
	}
}

// isOfOtherColour reports whether a read is of an element that no thread updates, as in a red-black sweep.
func (c *compiler) isOfOtherColour(k *class, read *ir.Access) bool {
	u := k.of(read.Array)
	return k.alone && !c.off.Has(plan.Regions) && read.Colour != nil && u.updates != nil && region.OfOtherColour(read.Colour, read.Offsets) &&
		!slices.ContainsFunc(u.updates, func(e *ir.Expr) bool { return !isOwn(e) || e.AsAccess().Colour != read.Colour }) &&
		!slices.ContainsFunc(k.arrays(func(other *usage) bool { return other.updates != nil }), func(other *ir.Array) bool { return c.mayAlias(read.Array, other) })
}

func (u *usage) mayBeAvoidedBy(read *ir.Access) bool {
	return !slices.ContainsFunc(u.updates, func(e *ir.Expr) bool { return !region.MayAvoid(read.Forms, e.AsAccess().Forms) })
}

// writes returns the views that a loop opens for updating.
func (c *compiler) writes(list []*ir.Stmt, k *class) (writes []ir.Write) {
	var arrays []*ir.Array
	eachAccess(list, func(_ *ir.Stmt, e *ir.Expr) {
		if a := e.AsAccess(); a.Route == ir.Own && (!a.Op.IsRead() || a.Region != nil) {
			arrays = union(arrays, []*ir.Array{a.Array})
		}
	})
	for _, array := range arrays {
		w := ir.Write{Array: array, Region: k.of(array).region, Overwrites: overwritten(list, array)}
		for _, other := range k.arrays(func(u *usage) bool { return u.rivals != nil }) {
			switch rivals := k.of(other).rivals; {
			case other != array && !c.mayAlias(array, other):
			case !k.root().alone || other.Members || slices.ContainsFunc(rivals, func(a *ir.Access) bool { return a.Route != ir.Closed || !k.of(array).mayBeAvoidedBy(a) }):
				w.Rivals = append(w.Rivals, other)
			default:
				for _, a := range rivals {
					w.Halos = union(w.Halos, []*ir.Transfer{a.Transfer})
				}
			}
		}
		writes = append(writes, w)
	}
	return writes
}

// overwritten reports whether each thread sets its own element of an array before it does anything else with it.
func overwritten(list []*ir.Stmt, array *ir.Array) bool {
	uses := func(e *ir.Expr) bool {
		a := e.AsAccess()
		return a != nil && a.Array == array && (a.Route == ir.Own || a.Seen)
	}
	k := slices.IndexFunc(list, func(s *ir.Stmt) bool {
		return s.Any(func(inner *ir.Stmt) bool {
			return inner.HasExpr(uses) || inner.Kind == ir.Return || inner.Kind > ir.Sync
		})
	})
	if k >= 0 && list[k].Kind == ir.If {
		return !list[k].Rhs[0].Any(uses) && overwritten(list[k].Body, array) && overwritten(list[k].Else, array)
	} else if k < 0 || list[k].Kind != ir.Eval || !uses(list[k].Rhs[0]) {
		return false
	}
	set := list[k].Rhs[0]
	return set.AsAccess().Op == ir.Set && set.AsAccess().Region == nil && !set.AsAccess().OfMember() && !set.Args[len(set.Args)-1].Any(uses)
}

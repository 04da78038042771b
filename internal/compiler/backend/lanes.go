package backend

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// The runtime follows an index along the threads if it moves by a constant step, but for a few
// breaks. If all of a read's indices do, and adjacent threads read adjacent elements, its lane
// is a slice. Otherwise it is a window, and the thread computes the other indices:
//
//	u.Get(i, j+1)    uJPlus1[k]
//	u.Get(i, 2*j)    uWindow[uOrigin + k*uStep]
//	b.Get(p, j)      bWindow[bOrigin + p*bStride + k]
//	c.Get(i, j/2)    cWindow[cOrigin + j/2]
type lane struct {
	laneKind
	read int // its place in the transfer's pattern
}

// Lanes of one kind make one need of the sweep.
type laneKind struct {
	halo             *loop.Var
	computed         [3]bool // by the number of axes after it
	window, adjacent bool
}

// The runtime's limits: on lanes and on their kinds in a sweep, and on reads with a lane in a pattern.
const maxLanes, maxKinds, maxReads = 256, 48, 128

// widestUsualStep is the greatest that is worth a constant in the code.
const widestUsualStep = 64

// shortestLap is the least constant that an index may come round after, and still be followed.
const shortestLap = 16

// isFollowed reports whether the runtime can follow an index.
func isFollowed(f *ir.Form) bool {
	return !f.Any(func(part *ir.Form) bool {
		switch part.Op {
		case "Mod":
			n, known := part.K.IntValue()
			return known && n < shortestLap
		case "And":
			n, known := part.K.IntValue()
			return known && (n < shortestLap-1 || n&(n+1) != 0)
		}
		return slices.Contains([]ir.FormOp{ir.Between, "Div", "Shr", "Xor", "Or"}, part.Op)
	})
}

// laneOf returns the lane for a Halo, and the forms of the indices that the runtime follows.
func (s *sweeper) laneOf(e *loop.Expr) (l lane, followed []*ir.Form) {
	read := e.Op.(loop.Halo)
	l.halo, l.read, followed = e.Args[0].Var(), s.reachNumber(read.Transfer, read.Forms), slices.Clone(read.Forms)
	if site, own := s.sites[read.Access]; own {
		l.read = site
	}
	for axis, f := range read.Forms {
		if !isFollowed(f) || !isSafe(e.Args[1+axis]) {
			l.computed[len(followed)-1-axis], followed[axis] = true, nil
		}
	}
	last := len(s.plan.Index) - 1
	adjacent := ir.Adjacent(followed, last+1)
	// The runtime copies a transpose a block at a time, for the cache's sake.
	strided := !adjacent && slices.ContainsFunc(followed, func(f *ir.Form) bool { return f.Axes()>>last != 0 }) &&
		(last == 0 || followed[len(followed)-1].Axes() != 1<<(last-1))
	l.window = strided || l.computed != [3]bool{} || !adjacent && !read.Op.IsRead() // an update cannot go to a copy
	l.adjacent = l.window && adjacent
	return l, followed
}

// findLanes lists them in the order in which the runtime numbers them.
func (s *sweeper) findLanes() {
	var kinds []laneKind
	loop.Each(s.threads.Body, func(stmt *loop.Stmt) {
		stmt.EachExpr(func(e *loop.Expr) {
			if !loop.Is[loop.Halo](e) {
				return
			}
			if l, _ := s.laneOf(e); l.halo != nil && l.read < maxReads && len(s.lanes) < maxLanes && len(kinds) < maxKinds && !slices.Contains(s.lanes, l) {
				if s.lanes = append(s.lanes, l); !slices.Contains(kinds, l.laneKind) {
					kinds = append(kinds, l.laneKind)
				}
			}
		})
	})
	slices.SortFunc(s.lanes, func(a, b lane) int {
		return cmp.Or(slices.Index(kinds, a.laneKind)-slices.Index(kinds, b.laneKind), a.read-b.read)
	})
}

func (s *sweeper) laneNeeds() (needs []*loop.Expr) {
	for rest := s.lanes; len(rest) > 0; {
		kind := rest[0].laneKind
		var reads, computed []*loop.Expr
		for ; len(rest) > 0 && rest[0].laneKind == kind; rest = rest[1:] {
			reads = append(reads, loop.Number(rest[0].read))
		}
		for later, is := range slices.Backward(kind.computed[:]) {
			if is {
				computed = append(computed, loop.Number(later))
			}
		}
		need := kind.halo.Ref().Method("Lanes", loop.Handle, reads...)
		if kind.window {
			need = kind.halo.Ref().Method("Windows", loop.Handle, reads...)
		}
		if computed != nil {
			need = need.Method("Computing", loop.Handle, computed...)
		}
		if kind.adjacent {
			need = need.Method("Adjacent", loop.Handle)
		}
		needs = append(needs, need)
	}
	return needs
}

// throughLane returns a Halo's element in its lane, if it has one.
func (s *sweeper) throughLane(e *loop.Expr) *loop.Expr {
	l, followed := s.laneOf(e)
	place := slices.Index(s.lanes, l)
	if place < 0 {
		return e
	}
	read, halo, indices := e.Op.(loop.Halo), e.Args[0], e.Args[1:]
	sweep, number, name, slice := s.threads.Rhs[0], loop.Number(place), s.base(read.Array), types.NewSlice(e.Type)
	moves := slices.ContainsFunc(followed, func(f *ir.Form) bool { return f.Mentions(len(s.plan.Index) - 1) })
	if !l.window {
		s.provide(indices)
		if moves {
			return loop.New(loop.Load{}, e.Type, s.perRun(halo.Method("Lane", slice, sweep, number, s.length()), s.laneName(read.Access)), s.place())
		}
		return s.perRun(halo.Method("Fixed", e.Type, sweep, number), name+"Fixed")
	}
	window, offset := s.perBlock(halo.Method("Window", slice, sweep, number), name+"Window"), s.perRun(sweep.Method("Origin", loop.Int, number), name+"Origin")
	for axis, index := range indices {
		if followed[axis] != nil {
			s.provide(indices[axis : axis+1])
			continue
		} else if later := len(indices) - 1 - axis; later > 0 {
			index = loop.Operation(index, token.MUL, s.perBlock(sweep.Method("Stride", loop.Int, number, loop.Number(later)), name+"Stride"))
		}
		offset = loop.Operation(offset, token.ADD, index)
	}
	if l.adjacent {
		offset = loop.Operation(offset, token.ADD, s.place())
	} else if moves {
		step := s.perBlock(sweep.Method("Step", loop.Int, number), name+"Step")
		step.Var().Usual = usualStep(followed, len(s.plan.Index)-1)
		offset = loop.Operation(offset, token.ADD, loop.Operation(s.place(), token.MUL, step))
	}
	return loop.New(loop.Index{}, e.Type, window, offset).Doing(ir.Gets)
}

// usualStep returns how far apart adjacent threads' elements are in a rank's share, if only the
// last index follows the threads' last and does so by a constant factor. Otherwise it returns 0.
func usualStep(forms []*ir.Form, last int) int64 {
	follows := func(f *ir.Form) bool { return f.Axes()>>last != 0 }
	if slices.ContainsFunc(forms[:len(forms)-1], follows) {
		return 0
	}
	step, f := int64(1), forms[len(forms)-1]
	for follows(f) && f.Op != ir.Axis {
		if f.Op == ir.Times {
			factor, _ := f.K.IntValue()
			if step *= factor; max(factor, -factor, step, -step) > widestUsualStep {
				return 0
			}
		}
		if f.IsChoice() || follows(f.A) == follows(f.B) {
			return 0
		} else if follows(f.A) {
			f = f.A
		} else {
			f = f.B
		}
	}
	if !follows(f) {
		return 0
	}
	return step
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

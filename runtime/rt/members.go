package rt

import (
	"math/bits"
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// A function whose name ends in All takes a slice of arrays, its members. Any of them may be nil or
// occur twice, and they may differ in size and layout: each gets a view or a halo of its own.

// Members lists the arrays that a path leads to, with nil where it cannot be followed.
func Members[A any](n int, path func(member int) A) []A {
	members := make([]A, n)
	for m := range members {
		members[m] = OrZero(func() A { return path(m) })
	}
	return members
}

// Only returns a slice of one array.
func Only[A any](a A) []A { return []A{a} }

// inUse leaves out the room that is kept for later members, as a Krylov basis does.
func inUse[V any, A Data[V]](members []A) []A {
	for len(members) > 0 && shareOf[V](members[len(members)-1]) == nil {
		members = members[:len(members)-1]
	}
	return members
}

// DistinctAll reports whether no array is in both slices.
func DistinctAll[V, W any, A Data[V], B Data[W]](as []A, bs []B) bool {
	for _, a := range as {
		for _, b := range bs {
			if !Distinct[V, W](a, b) {
				return false
			}
		}
	}
	return true
}

func holdsForAll[V any, A Data[V]](x *Exec, members []A, guard func(*Exec, Data[V]) bool) bool {
	return !slices.ContainsFunc(members, func(a A) bool { return !guard(x, a) })
}

// RegularAll is Regular for each member.
func RegularAll[V any, A Data[V]](x *Exec, members []A) bool {
	return holdsForAll(x, members, Regular[V])
}

// AlignedAll is Aligned for each member.
func AlignedAll[V any, A Data[V]](x *Exec, members []A) bool {
	return holdsForAll(x, members, Aligned[V])
}

// NotLentAll is NotLent for each member.
func NotLentAll[V any, A Data[V]](x *Exec, members []A) bool {
	return holdsForAll(x, members, NotLent[V])
}

// forEach calls f with each member, and with the closed forms that x has been given.
func forEach[A any](x *Exec, members []A, f func(A)) {
	pattern := x.engine.Pattern.Clone()
	for _, a := range members {
		f(a)
		x.engine.Pattern = pattern.Clone()
	}
	x.engine.Pattern.Reset()
}

// ScatterAll is Scatter for each member.
func ScatterAll[V any, A Data[V]](x *Exec, tag int, members []A, updates ...Reach) {
	forEach(x, members, func(a A) { Scatter[V](x, tag, a, updates...) })
}

// ScatterFencedAll is ScatterFenced for each member.
func ScatterFencedAll[V any, A Data[V]](x *Exec, tag int, members []A, updates ...Reach) {
	forEach(x, members, func(a A) { ScatterFenced[V](x, tag, a, updates...) })
}

// LogAll is Log for each member.
func LogAll[V any, A Data[V]](x *Exec, tag int, members []A) {
	for _, a := range members {
		Log[V](x, tag, a)
	}
}

// Views has a View for each member.
type Views[V any] struct {
	members []View[V]
	run     [][]V
	cover   bool // all have every thread's own index
}

func viewsOf[V any, A Data[V]](x *Exec, members []A, open func(A) View[V]) *Views[V] {
	members = inUse[V](members)
	v := &Views[V]{make([]View[V], len(members)), make([][]V, len(members)), true}
	for m, a := range members {
		v.members[m], v.cover = open(a), v.cover && Covers[V](x, a)
	}
	return v
}

// ReadAll is Read for each member.
func ReadAll[V any, A Data[V]](x *Exec, members []A) *Views[V] {
	return viewsOf(x, members, func(a A) View[V] { return Read[V](x, a) })
}

// WriteAll is Write for each member.
func WriteAll[V any, A Data[V]](x *Exec, members []A, private bool, rivals ...Rival) *Views[V] {
	return viewsOf(x, members, func(a A) View[V] { return Write[V](x, a, private, rivals...) })
}

// From returns, until it is called again, each member's elements from that of r's first thread on, if it has that.
func (v *Views[V]) From(r *Run) [][]V {
	for m := range v.members {
		v.FromOne(r, m)
	}
	return v.run
}

// FromOne is From for one member, if there is that one. The others are undefined.
func (v *Views[V]) FromOne(r *Run, member int) [][]V {
	if at := r.run.First; uint(member) < uint(len(v.members)) {
		view := &v.members[member]
		if v.run[member] = nil; v.cover || view.array != nil && view.array.Has(at[0], at[1], at[2]) {
			v.run[member] = view.From(r)
		}
	}
	return v.run
}

// AllInRange reports whether each member has every thread's own index.
func (v *Views[V]) AllInRange() bool { return v.cover }

// Check returns a thread's offset, or panics if a member lacks its own index.
func (v *Views[V]) Check(offset, member int, index ...int) int {
	if v.cover {
		return offset
	}
	return v.members[member].Check(offset, index...)
}

// Value returns its argument, as an element.
func (v *Views[V]) Value(value V) V { return value }

// SeenIn returns the k-th of a run's elements if that is the one that its thread reads, and otherwise what it has read.
func SeenIn[V any](run []V, k int, own bool, read V) V {
	if own {
		return run[k]
	}
	return read
}

// Halos has a Halo for each member.
type Halos[V any] struct {
	Members []Halo[V]
	memberLanes
	slices  [][][]V // by lane
	fixed   [][]V
	windows [][]Window[V]
}

// PushAll is Push for each member.
func PushAll[V any, A Data[V]](x *Exec, tag int, members []A, reads ...Reach) *Halos[V] {
	members = inUse[V](members)
	h := &Halos[V]{Members: make([]Halo[V], 0, len(members))}
	h.copies = make([]*engine.Copy, 0, len(members))
	forEach(x, members, func(a A) {
		halo := Push[V](x, tag, a, reads...)
		h.Members, h.copies = append(h.Members, halo), append(h.copies, halo.copy)
	})
	return h
}

// Wait returns when the remote elements have arrived.
func (h *Halos[V]) Wait() {
	for m := range h.Members {
		h.Members[m].Wait()
	}
}

// memberLanes says which lanes of a sweep are those of some members.
type memberLanes struct {
	copies  []*engine.Copy
	patches []*schedule.Table // for updates, whose copies are nil
	places  [][]uint8         // by the number of a need among those of all Halos, and by member
}

// Lanes is the need that a read has a Lane in each member.
func (l *memberLanes) Lanes(read int) Need {
	n := new(Halo[struct{}]).Lanes(read)
	n.members = l
	return n
}

// Windows is the need that a read has a Window in each member.
func (l *memberLanes) Windows(read int) Need {
	n := l.Lanes(read)
	n.need.Window = true
	return n
}

// withMembers adds a need for each member to the others of a sweep. If those are too many, no thread meets them.
func withMembers(all []engine.Need, needs []Need) []engine.Need {
	first := slices.IndexFunc(needs, func(n Need) bool { return n.members != nil })
	if first < 0 {
		return all
	}
	needs = slices.DeleteFunc(slices.Clone(needs[first:]), func(n Need) bool { return n.members == nil })
	lanes := 0
	for _, need := range all {
		lanes += bits.OnesCount64(need.Reads[0]) + bits.OnesCount64(need.Reads[1])
	}
	for _, n := range needs {
		n.members.places = make([][]uint8, len(needs))
	}
	for k, n := range needs {
		if n.members.places[k] != nil {
			continue
		}
		// The reads of one kind share a need, in which their lanes ascend.
		var alike []int
		for other, o := range needs {
			if o.members == n.members && o.need.Kind == n.need.Kind {
				alike, n.need.Reads[0], n.need.Reads[1] = append(alike, other), n.need.Reads[0]|o.need.Reads[0], n.need.Reads[1]|o.need.Reads[1]
			}
		}
		slices.SortFunc(alike, func(a, b int) int { return needs[a].firstRead() - needs[b].firstRead() })
		for m := range n.members.copies {
			if n.need.Halo = n.members.copies[m]; n.members.patches != nil {
				n.need.Patch = n.members.patches[m]
			}
			all = append(all, n.need)
			for _, other := range alike {
				n.members.places[other], lanes = append(n.members.places[other], uint8(lanes)), lanes+1
			}
		}
	}
	if len(all) > sweep.MaxNeeds || lanes > sweep.MaxLanes {
		return append(all[:0], engine.Need{})
	}
	return all
}

func (n *Need) firstRead() int {
	if n.need.Reads[0] != 0 {
		return bits.TrailingZeros64(n.need.Reads[0])
	}
	return 64 + bits.TrailingZeros64(n.need.Reads[1])
}

// tableOf returns a slice with an entry for each member, which is the same for each run of a lane.
func tableOf[T any](tables *[][]T, lane, members int) []T {
	for len(*tables) <= lane {
		*tables = append(*tables, make([]T, members))
	}
	return (*tables)[lane]
}

// Lane returns each member's, until the next run. Lanes are numbered in the order of the needs of all Halos.
func (h *Halos[V]) Lane(s *Sweep, lane int) [][]V {
	all := tableOf(&h.slices, lane, len(h.Members))
	for m, place := range h.places[lane] {
		all[m] = h.Members[m].Lane(s, place, s.sweep.Run.N)
	}
	return all
}

// Fixed is Lane for a read that does not depend on the threads' last index.
func (h *Halos[V]) Fixed(s *Sweep, lane int) []V {
	all := tableOf(&h.fixed, lane, len(h.Members))
	for m, place := range h.places[lane] {
		all[m] = h.Members[m].Fixed(s, place)
	}
	return all
}

// A Window is where the k-th thread of a run finds an element of a member: at Origin + k*Step,
// plus each index that it computes times Plane, Row or 1.
type Window[V any] struct {
	Items                    []V
	Origin, Step, Plane, Row int
}

// Window is Lane for a read whose indices the thread computes.
func (h *Halos[V]) Window(s *Sweep, lane int) []Window[V] {
	all := tableOf(&h.windows, lane, len(h.Members))
	for m, place := range h.places[lane] {
		all[m] = Window[V]{element.As[V](s.sweep.Lanes[place].Items), s.Origin(place), s.Step(place), s.Stride(place, 2), s.Stride(place, 1)}
	}
	return all
}

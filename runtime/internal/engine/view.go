package engine

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A view is the elements at the threads' own indices, laid out as the threads
// are, for the length of a phase. It is the share itself where that is possible.
type view struct {
	active  bool
	written bool
	items   Items
	runs    []layout.Run
	shadow  Items // kept for the next phase
	aside   bool  // items is the shadow
	origin  *Copy // if the array is laid out differently
}

// Read returns the view, indexed by the offsets of the runs.
func (s *Share) Read(x *Exec) Items {
	if !s.view.active && s.aligned(x) {
		return s.data
	}
	return s.openView(x, true)
}

// Write returns the view for updating. If other threads may read s in this
// phase, the updates go to a shadow.
func (s *Share) Write(x *Exec, shared bool) Items {
	items := s.openView(x, shared || !s.aligned(x))
	s.view.written = true
	return items
}

func (s *Share) openView(x *Exec, aside bool) Items {
	v := &s.view
	if v.active {
		return v.items
	}
	v.active, v.aside, v.runs = true, aside, x.threads
	x.world.phase.viewed = append(x.world.phase.viewed, s)
	if !aside {
		s.quiesce()
		v.items = s.data
		return v.items
	}
	if size := x.domain.space.Share(); v.shadow.n != size {
		v.shadow = s.form.make(size)
	}
	v.items = v.shadow
	if s.aligned(x) {
		s.form.copyRuns(v.items, s.data, v.runs)
		return v.items
	}
	x.Pattern.Reads = append(x.Pattern.Reads, span.Read{0, 1, 2})
	v.origin = s.push(s.realignArc(), s.patternRoute(x))
	v.origin.Wait()
	v.eachElement(s.form.mover.assign)
	return v.items
}

func (s *Share) realignArc() *arc { return s.world.arcIn(s.world.own, realignTag) }

func (f *form) copyRuns(to, from Items, runs []layout.Run) {
	for _, r := range runs {
		f.copy(to, r.Offset, from, r.Offset, r.N)
	}
}

func (v *view) eachElement(visit func(item, element unsafe.Pointer)) {
	s := v.origin.share
	for _, r := range v.runs {
		if r.Step == 0 {
			r.N = 1
		}
		for k := range r.N {
			if i, j, last := r.First[0], r.First[1], r.First[2]+k*r.Step; s.Has(i, j, last) {
				visit(s.form.at(v.items, r.Offset+k), v.origin.Element(i, j, last))
			}
		}
	}
}

func (s *Share) commitView() {
	v := s.view
	s.view = view{shadow: v.shadow}
	if !v.written {
		return
	}
	s.quiesce()
	switch last := len(v.runs) - 1; {
	case !v.aside:
	case v.origin != nil:
		v.eachElement(func(item, element unsafe.Pointer) { s.form.mover.assign(element, item) })
		v.origin.sendBack()
	case last >= 0 && v.runs[last].Seq+v.runs[last].N == s.data.n:
		s.data, s.view.shadow = v.shadow, s.data
	default:
		s.form.copyRuns(s.data, v.shadow, v.runs)
	}
	s.publish()
}

// sendBack reverses a push in which each element went to one reader.
func (c *Copy) sendBack() {
	s := c.share
	w, f := s.world, s.form
	for _, p := range c.route.parts {
		b, values := f.message(w.now, p.hi-p.lo)
		f.copy(values, 0, c.table.Items, p.lo, values.n)
		w.post(s.realignArc(), unasked, p.owner, b)
	}
	for _, out := range c.route.shipments {
		b := w.receive(w.expect(s.realignArc(), unasked, out.to))
		values, first := f.payload(b, out.n), 0
		for _, segment := range out.segments {
			f.copy(s.data, segment.Offset, values, first, segment.N)
			first += segment.N
		}
		b.Release()
	}
}

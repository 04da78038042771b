package engine

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A view is the elements at the threads' own indices, laid out as the threads
// are, for the length of a phase. It is the share itself where that is possible.
type view struct {
	active  bool
	written bool
	items   element.Items
	runs    []layout.Run
	shadow  element.Items // kept for the next phase
	aside   bool          // items is the shadow
	origin  *Copy         // if the array is laid out differently
}

// Read returns the view, indexed by the offsets of the runs.
func (s *Share) Read(x *Exec) element.Items {
	if !s.view.active && s.aligned(x) {
		return s.Data
	}
	return s.openView(x, true)
}

// Write returns the view for updating. If other threads may read s in this
// phase, the updates go to a shadow.
func (s *Share) Write(x *Exec, shared bool) element.Items {
	items := s.openView(x, shared || !s.aligned(x))
	s.view.written = true
	return items
}

func (s *Share) openView(x *Exec, aside bool) element.Items {
	defer s.world.recorder.Work().End()
	v := &s.view
	if v.active {
		return v.items
	}
	v.active, v.aside, v.runs = true, aside, x.threads
	x.world.phase.viewed = append(x.world.phase.viewed, s)
	if !aside {
		s.quiesce()
		v.items = s.Data
		return v.items
	}
	if size := x.domain.space.Share(); v.shadow.N != size {
		v.shadow = s.Type.Make(size)
	}
	v.items = v.shadow
	if s.aligned(x) {
		s.Type.CopyRuns(v.items, s.Data, v.runs)
		return v.items
	}
	x.Pattern.Reads = append(x.Pattern.Reads, span.Read{0, 1, 2})
	v.origin = s.push(s.realignArc(), s.patternRoute(x))
	v.origin.Wait()
	v.eachElement(s.Type.Mover.Assign)
	return v.items
}

func (s *Share) realignArc() *arc { return s.world.arcIn(s.world.own, realignTag) }

func (v *view) eachElement(visit func(item, element unsafe.Pointer)) {
	s := v.origin.share
	for _, r := range v.runs {
		if r.Step == 0 {
			r.N = 1
		}
		for k := range r.N {
			if i, j, last := r.First[0], r.First[1], r.First[2]+k*r.Step; s.Has(i, j, last) {
				visit(s.Type.At(v.items, r.Offset+k), v.origin.Element(i, j, last))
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
		v.eachElement(func(item, element unsafe.Pointer) { s.Type.Mover.Assign(element, item) })
		v.origin.sendBack()
	case last >= 0 && v.runs[last].Seq+v.runs[last].N == s.Data.N:
		s.Data, s.view.shadow = v.shadow, s.Data
	default:
		s.Type.CopyRuns(s.Data, v.shadow, v.runs)
	}
	s.publish()
}

// sendBack reverses a push in which each element went to one reader.
func (c *Copy) sendBack() {
	s := c.share
	w, t := s.world, s.Type
	for _, p := range c.Route.Parts {
		b, values := message.NewItems(w.now(), t, p.Hi-p.Lo)
		t.Copy(values, 0, c.Values.Items, p.Lo, values.N)
		w.post(s.realignArc(), unasked, p.Owner, b)
	}
	for _, out := range c.Route.Sends {
		b := w.receive(w.expect(s.realignArc(), unasked, out.To))
		values, first := message.Items(b, t, out.N), 0
		for _, segment := range out.Segments {
			t.Copy(s.Data, segment.Offset, values, first, segment.N)
			first += segment.N
		}
		b.Release()
	}
}

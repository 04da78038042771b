package engine

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/span"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// A View is the elements that belong to a rank's threads, one each or a region each, for
// the length of a phase. It is the share itself where that is possible.
type View struct {
	Items  element.Items
	Layout *sweep.View   // nil if they are the threads' own, at the offsets of the runs
	Old    element.Items // what the loop fills them from, if it does
}

type view struct {
	View
	active, written bool
	aside           bool
	hollowUntil     int // the loop that sets every element, if it has not been filled

	threads, done layout.Box    // local indices
	shadow        element.Items // as large as the share, and kept for the next phase
	origin        *Copy         // if it has a Layout
	borrowed      element.PooledItems
}

// A Writing says how a loop updates a view.
type Writing struct {
	Region     bool    // x.Pattern describes one, as for [sweep.RegionOf]
	Adjacent   bool    // as in a [sweep.Region]
	Overwrites bool    // each thread sets its element, and has not read it
	FillsRest  bool    // each does so, or else copies it from View.Old
	Private    bool    // in this phase no other thread reads the array, except through the rivals
	Rivals     []*Copy // closed reads, which may or may not reach what is updated
}

// A viewPlan is what follows from the layouts and the forms.
type viewPlan struct {
	avoided bool // by the rivals
	route   *schedule.Route
	layout  *sweep.View
}

// Read returns the view of the threads' own elements.
func (s *Share) Read(x *Exec) View {
	if x.proxy != nil {
		return x.viewByProxy(s, nil)
	} else if !s.view.active && s.aligned(x) {
		return View{Items: s.Data}
	} else if !s.view.active {
		s.openView(x, &Writing{Private: true}, false)
	}
	s.fillView(x)
	return s.view.View
}

// Write returns a view for updating. If other threads may read those elements in this phase, it lies aside.
func (s *Share) Write(x *Exec, w *Writing) View {
	defer x.Pattern.Reset()
	var old element.Items
	if x.proxy != nil {
		return x.viewByProxy(s, w)
	} else if s.view.written {
		s.fillView(x)
	} else if s.openView(x, w, true); w.FillsRest && s.view.aside && s.view.Layout == nil {
		old = s.Data
	} else if !w.Overwrites {
		s.fillView(x)
	}
	return View{s.view.Items, s.view.Layout, old}
}

func (s *Share) openView(x *Exec, w *Writing, written bool) {
	defer x.world.Recorder.Work().End()
	v := &s.view
	if !v.active {
		x.world.phase.viewed = append(x.world.phase.viewed, s)
	}
	v.borrowed.Release()
	*v = view{View: View{Items: s.Data}, active: true, written: written, hollowUntil: x.loops + 1, threads: x.mine, done: x.done, shadow: v.shadow}
	private, plain := w.Private, !w.Region && s.aligned(x)
	if !plain || private && slices.ContainsFunc(w.Rivals, s.isCopied) {
		plan := s.planView(x, w, plain)
		if private = private && plan.avoided; !plain {
			v.origin, v.Layout, x.uneven = s.push(s.realignArc(), plan.route), plan.layout, true
			v.origin.Wait()
		}
	}
	// All ranks do this alike, whether or not their own view is the share.
	if private && written {
		s.Quiesce()
	}
	if v.aside = plain && !private || !plain && !v.Layout.InShard; v.aside && plain {
		v.Items = s.Shadow()
	} else if v.aside {
		v.borrowed = s.Type.Borrow(v.Layout.Size)
		v.Items = v.borrowed.Items
	}
}

// Shadow returns the memory in which a view that lies aside is written.
func (s *Share) Shadow() element.Items {
	if s.view.shadow.N != s.Data.N {
		s.view.shadow = s.allocate("the next version of an array", s.Data.N, false)
	}
	return s.view.shadow
}

func (s *Share) isCopied(c *Copy) bool { return c != nil && c.share == s }

func (s *Share) planView(x *Exec, w *Writing, plain bool) *viewPlan {
	d := x.domain
	key := s.patternKey(x)
	if !plain {
		x.world.step("the indices used by the block", key.With(s.id))
	}
	how := key.With(digest.Bits(w.Private, w.Adjacent, plain))
	if !plain && !x.done.Empty() {
		how = how.Ints(x.done.Lo[:]...).Ints(x.done.Hi[:]...)
	}
	for _, rival := range w.Rivals {
		if s.isCopied(rival) {
			how = how.With(uint64(rival.Route.Key))
		}
	}
	return s.space.plans().views.Get(how, func() *viewPlan {
		region, plan := sweep.Own, &viewPlan{avoided: true}
		if w.Region {
			region = sweep.RegionOf(&x.Pattern, d.box, s.Layout, w.Adjacent)
		}
		region.Describe(&x.Pattern)
		defer x.Pattern.Reset()
		for _, rival := range w.Rivals {
			if all := span.LatticeOf(d.box); s.isCopied(rival) && rival.Route.Pattern.NeedsOf(all).Meets(x.Pattern.NeedsOf(all)) {
				plan.avoided = false
			}
		}
		if !plain {
			plan.route = schedule.ClosedRoute(key.With(0), &x.Pattern, d.space.Layout, d.box, s.Layout)
			plan.layout = sweep.NewView(d.space.Layout, d.box, x.done, region, plan.route, s.Layout, !w.Private || !plan.avoided)
		}
		return plan
	})
}

// fillView copies the elements into a view that lies aside, unless that is done or needless.
func (s *Share) fillView(x *Exec) {
	defer x.world.Recorder.Work().End()
	v := &s.view
	if hollow := v.hollowUntil > x.loops; v.aside && hollow && v.origin != nil {
		v.Layout.Fill(v.Items, &v.origin.Table)
	} else if v.aside && hollow {
		s.CopyOutside(v.Items, s.Data, v.threads, v.done)
	}
	v.hollowUntil = 0
}

func (s *Share) realignArc() *exchange.Arc { return s.world.ArcIn(s.world.Own, exchange.RealignTag) }

func (s *Share) commitView() {
	v := &s.view
	if v.written {
		s.Quiesce()
		switch {
		case v.origin != nil:
			if v.aside {
				v.Layout.Drain(v.Items, &v.origin.Table)
			}
			v.origin.sendBack()
		case v.aside && s.SwapsFor(v.threads):
			s.CopyOutside(v.shadow, s.Data, layout.Box{Hi: s.Count}, v.threads, v.done)
			s.Data, v.shadow = v.shadow, s.Data
		case v.aside:
			s.CopyBox(s.Data, v.shadow, v.threads)
		}
		s.Publish()
	}
	v.borrowed.Release()
	*v = view{shadow: v.shadow}
}

// sendBack reverses a push in which each element went to one reader.
func (c *Copy) sendBack() {
	s := c.share
	w, t := s.world, s.Type
	for _, p := range c.Route.Parts {
		b, values := message.NewItems(w.Now(), t, p.Hi-p.Lo)
		t.Copy(values, 0, c.Values.Items, p.Lo, values.N)
		w.Post(s.realignArc(), exchange.Unasked, p.Owner, b)
	}
	for _, out := range c.Route.Sends {
		b := w.Receive(w.Expect(s.realignArc(), exchange.Unasked, out.To))
		for _, block := range out.Blocks {
			t.Move(s.Data, message.Items(b, t, out.N), new(block.Reversed()))
		}
		b.Release()
	}
}

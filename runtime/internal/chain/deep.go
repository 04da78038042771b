package chain

import (
	"slices"
	"time"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// enter makes a link's arrays members, with margins for it. It returns the margin in which
// its threads find all that they read, and whether the episode is to go on after it.
func (c *Chain) enter(l *link) (extent margin, goesOn bool) {
	e := &c.episode
	f, recorder := e.frame, c.world.Node().Recorder()
	var indices digest.Digest
	crosses, tag := false, 0
	for _, a := range l.accesses {
		a.member, indices = e.join(a.share, a.aside), indices.With(uint64(a.share.Identity())).With(uint64(a.key))
		if a.across != (margin{}) && !crosses {
			crosses, tag = true, a.tag
		}
	}
	recorder.Resume(l.kernel.Line)
	messages, goesOn := l.kernel.Record(indices, tag), true
	if extent = l.extent(f); !extent.covers(evenMargin(f.slack)) {
		// A round that ends because an array joins says nothing of the later ones.
		if joins := slices.ContainsFunc(l.accesses, func(a *access) bool { return !a.member.exchanged }); e.served > 0 && !joins {
			goesOn = e.endRound(e.served, f.anchor)
		}
		e.served, e.spent = 0, 0
		e.exchange(messages)
		extent = l.extent(f)
	}
	recorder.LeavePart()
	if !l.anyRank {
		extent = f.across(0)
	}
	if crosses {
		e.served++
	}
	return extent, goesOn
}

// runDeep runs a link in the episode: first its own threads, and then as many of its neighbours' as the margins allow.
func (c *Chain) runDeep(l *link) {
	e, d, recorder := &c.episode, l.kernel.Domain, c.world.Node().Recorder()
	defer recorder.Deep(l.kernel.Line, recorder.Now())
	f := e.frame
	extent, goesOn := c.enter(l)
	l.plan = l.pointInto(f)
	own, began := d.Layout().Mine.Meet(d.Box()), time.Now()
	if failure := c.runBoxes(l, append(c.boxes[:0], own)); failure != nil {
		l.kernel.Fail(failure)
	}
	e.spent += time.Since(began)
	whole := f.appendBoxes(make([]layout.Box, 0, 8), f.anchor.Rank, extent, d.Box())
	c.boxes = c.boxes[:0]
	for _, b := range whole {
		c.boxes = b.AppendOutside(c.boxes, own)
	}
	// The threads of other ranks put nothing here, and their failures are not this rank's to report.
	if c.world.Reductions.Mute(); c.runBoxes(l, c.boxes) != nil {
		l.kernel.AwaitFailure()
	}
	l.commit(whole, extent)
	c.leave(goesOn)
}

func (c *Chain) leave(goesOn bool) {
	c.world.Reductions.EndBlock()
	if c.world.Behind = true; !goesOn {
		c.endEpisode()
	}
}

// across returns a margin of some width on the axes that have several ranks. On the others, all is at hand.
func (f *frame) across(width int) margin {
	m := evenMargin(f.width)
	for axis, a := range f.anchor.Axes {
		if a.Ranks > 1 {
			m[0][axis], m[1][axis] = width, width
		}
	}
	return m
}

// extent returns the margin in which a link's threads find all that they read.
func (l *link) extent(f *frame) margin {
	extent := evenMargin(f.width)
	for _, a := range l.accesses {
		if !a.sets || l.kernel.Domain.Box().Meet(a.share.Whole()) != a.share.Whole() {
			extent = extent.meet(a.member.valid.less(a.across))
		}
	}
	return extent
}

// pointInto has a link's accesses use the members, and returns its plan there.
func (l *link) pointInto(f *frame) *sweep.Plan {
	d := l.kernel.Domain
	threads, widest := f.plateOf(d).Layout, evenMargin(f.width)
	for _, a := range l.accesses {
		m := a.member
		if a.point(threads, m.plate.Layout, &m.data.Items, &m.shadow.Items); a.isHalo {
			route := f.routes.Get(a.key, func() *schedule.Route { return &schedule.Route{Key: a.key, Pattern: a.route.Pattern} })
			a.halo.Lend(a.share, &a.shard, route, nil)
			widest = widest.meet(evenMargin(f.width).less(a.across))
		}
	}
	l.options.Joined = false
	return f.plans.Get(sweep.Key(d.Key(), l.needs, l.options), func() *sweep.Plan {
		return sweep.NewPlan(threads, around(f.appendBoxes(nil, f.anchor.Rank, widest, d.Box())), l.needs, l.options)
	})
}

// runBoxes runs the threads in some boxes, which it overwrites.
func (c *Chain) runBoxes(l *link, boxes []layout.Box) (failure error) {
	if boxes = slices.DeleteFunc(boxes, layout.Box.Empty); len(boxes) == 0 {
		return nil
	}
	threads := c.episode.frame.plateOf(l.kernel.Domain).Layout
	for k, b := range boxes {
		for _, a := range l.accesses {
			if a.aside {
				a.fill(a.shard.Local(b), a.shard.Local(b))
			}
		}
		boxes[k] = threads.Local(b)
	}
	return c.play(l, boxes...)
}

// commit makes what the threads in some boxes have written the members' elements.
func (l *link) commit(boxes []layout.Box, extent margin) {
	for _, a := range l.accesses {
		if m := a.member; a.writes {
			m.valid, m.changed = extent, true
		}
		for k := 0; a.aside && k < len(boxes); k++ {
			a.shard.CopyBox(a.shard.Data, a.view.Items, a.shard.Local(boxes[k]))
		}
	}
}

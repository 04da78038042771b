package engine

import (
	"reflect"

	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/record"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/span"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// A Kernel is a compiled block, or its hoisted requests, whose guards have held.
type Kernel struct {
	Domain Domain
	Line   record.Block
	Traits
	code   func(*Exec)
	tags   *exchange.Space
	body   uintptr
	origin *callsite.Origin
}

// Domain returns the block's.
func (x *Exec) Domain() Domain { return x.domain }

// PutOff is Start for some code that the caller is to run.
func (x *Exec) PutOff(code func(*Exec)) Kernel {
	x.started, x.putOff = true, true
	return Kernel{x.domain, x.world.Recorder.Suspend(), x.Traits, code, x.space, x.body, x.originOf(code)}
}

// originsKept is how many runs of a block note their callers when they are put off. That is too slow
// for every run, and most mistakes show in the first.
const originsKept = 32

var unknownOrigin callsite.Origin

func (x *Exec) originOf(code func(*Exec)) *callsite.Origin {
	site, census := x.world.siteAt(x.body), callsite.Counting.Load()
	if site.origins >= originsKept && census == nil {
		return &unknownOrigin
	}
	site.origins++
	o := new(callsite.Origin)
	if o.Capture(); census != nil {
		census.Count(reflect.ValueOf(code).Pointer(), o, x.mine.Len())
	}
	return o
}

// IsPrefetch reports whether k is only requests.
func (k *Kernel) IsPrefetch() bool { return k.body == 0 }

func (k *Kernel) open() *Exec {
	w := k.Domain.World()
	if w.behind == nil {
		w.behind = new(Exec)
	}
	w.behind.open(k.tags, k.Domain, k.body)
	w.behind.origin = k.origin
	w.Recorder.Resume(k.Line)
	return w.behind
}

// Run runs the block, but for the threads and the elements in a box of local indices.
func (k *Kernel) Run(done layout.Box) {
	x := k.open()
	x.done, x.Traits = done, k.Traits
	x.Start()
	x.run(k.code)
	x.finish()
}

// Record is the step of a block that proxies run. The Link has one of its tags, or for 0 the one that realigns arrays.
func (k *Kernel) Record(indices digest.Digest, tag int) Link {
	w := k.Domain.World()
	site := w.siteAt(k.body)
	w.Record(&monitor.Step{What: "the block", Position: site.position}, k.Domain.Key().With(uint64(site.print)).With(uint64(indices)))
	w.Reductions.BeginBlock(site.print, k.Puts)
	a := w.ArcIn(w.Own, exchange.RealignTag)
	if tag != 0 {
		a = w.ArcIn(k.tags, tag)
	}
	w.inFlight.Free(a, (*Copy).Wait) // a prefetch may still have messages to pass on
	return w.LinkOn(a)
}

// A Proxy stands for the engine in a kernel that sends nothing, and changes only the memory that it is given.
type Proxy interface {
	// Push, View and Update have the Exec's Pattern.
	Push(s *Share, tag int) *Copy
	View(s *Share, o Opening) View
	Update(s *Share)
	Plan(needs []sweep.Need, opts sweep.Options) *sweep.Plan
}

// An Opening is what a Proxy learns of a view. The zero Opening is for reading.
type Opening struct {
	Writes, Region, Adjacent, Overwrites, FillsRest bool
	Aside                                           bool // it cannot be the share itself
}

// RunBy runs the code through a proxy, and returns the failure of a thread.
func (k *Kernel) RunBy(p Proxy) (failure error) { return k.runAside(p, k.code) }

func (k *Kernel) runAside(p Proxy, code func(*Exec)) (failure error) {
	x := k.open()
	w := x.world
	x.proxy, w.thread, w.phase.site = p, &x.Thread, w.siteAt(k.body)
	defer func() {
		if value := recover(); value != nil {
			failure = x.failure(value)
		}
		x.forget()
		w.thread, w.phase.site, w.bundle.open = nil, nil, false
		w.Recorder.LeavePart()
	}()
	x.Pattern.Reset()
	code(x)
	return nil
}

// Fail ends the job with what RunBy has returned.
func (k *Kernel) Fail(failure error) { k.Domain.World().Abort(failure) }

// AwaitFailure waits for another rank to end the job.
func (k *Kernel) AwaitFailure() {
	k.Domain.World().Wait(func() bool { return false }, func() (string, []int) { return "the owner of a thread that fails", nil })
}

// Pattern returns the forms of the call that a Proxy is asked about.
func (k *Kernel) Pattern() *span.Pattern { return &k.Domain.World().behind.Pattern }

// Key returns the digest of the Pattern, the threads and a share's layout.
func (k *Kernel) Key(s *Share) digest.Digest { return s.patternKey(s.world.behind) }

// Route returns the one that has a Key.
func (k *Kernel) Route(s *Share, key digest.Digest) *schedule.Route {
	return s.routeFor(s.world.behind, key)
}

func (x *Exec) viewByProxy(s *Share, w *Writing) View {
	var o Opening
	if w != nil {
		o = Opening{true, w.Region, w.Adjacent, w.Overwrites, w.FillsRest, !w.Private || !w.Region && len(w.Rivals) > 0 && !s.planView(x, w, true).avoided}
	}
	v := x.proxy.View(s, o)
	x.uneven = x.uneven || v.Layout != nil
	return v
}

func (x *Exec) announceByProxy(s *Share) bool {
	if x.proxy != nil {
		x.proxy.Update(s)
		x.Pattern.Reset()
	}
	return x.proxy != nil
}

// Lend makes c a halo of s that waits for nothing, with the elements of a shard and the received ones of another halo, if any.
func (c *Copy) Lend(s *Share, shard *element.Shard, r *schedule.Route, received *Copy) {
	c.ReleaseDense()
	c.share, c.waited, c.Values = s, true, element.PooledItems{}
	if c.Reset(shard, r); received != nil {
		c.Values.Items = received.Values.Items
	}
}

// Received returns the halo of a route, if that has arrived and is up to date.
func (s *Share) Received(r *schedule.Route) *Copy {
	if c := s.keptCopy(r); c != nil && c.waited {
		return c
	}
	return nil
}

package engine

import (
	"slices"

	"github.com/commopt/commopt/internal/job/control/trace"
	"github.com/commopt/commopt/runtime/internal/batch"
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/span"
)

// An Exec is one run of a compiled block, or of a request hoisted out of one.
type Exec struct {
	Thread   batch.Thread
	Returned int          // threads, if the code counts them
	Pattern  span.Pattern // of the next Push
	Worklist any          // a weak pointer to the last, for its memory

	// These are set before it starts.
	Traits
	Edge []Shift // if its threads set the edge of a grid, and can do so on any rank

	world         *World
	domain        Domain
	print         digest.Digest // the domain's
	space         *exchange.Space
	body          uintptr          // the original's code address; 0 in a hoisted request
	origin        *callsite.Origin // if it has been put off
	mine          layout.Box       // the local indices of this rank's threads
	done          layout.Box       // those of them that have run ahead
	proxy         Proxy
	sweep         Sweep
	blocks, loops int  // that have begun
	uneven        bool // a view of the block is not laid out as the threads are
	phases        int
	started       bool
	putOff        bool
	owesVote      bool
	ballot        [1]uint64
	inspecting    bool
	budget        schedule.Budget        // of the running inspector
	failed        []*schedule.Inspection // whose failures wait for the threads to get there
	gathers       []*gather
}

// Traits are what a block's code says of itself.
type Traits struct {
	Puts  bool // its threads may
	Apart bool // its pushes do not share their messages with those of other blocks
}

// Compiled runs the first version of a block that starts, and reports whether one did. If
// not, the caller runs the original. That is also how a StandIn gets it.
func Compiled(pkg string, d Domain, body uintptr, versions int, code func(version int, x *Exec)) bool {
	x := newExec(pkg, d, body)
	if x == nil {
		return false
	}
	w := x.world
	w.Recorder.Enter()
	for version := 0; version < versions && !x.started; version++ {
		x.Traits, x.Edge = Traits{Puts: true}, x.Edge[:0]
		if x.run(func(x *Exec) { code(version, x) }); x.owesVote {
			x.Vote(false, Key{})
		}
	}
	if !x.started {
		if w.Rank() == 0 {
			w.Node().Stats().Fallbacks.Add(1)
		}
		return false
	}
	x.finish()
	return w.StandIn == nil
}

// finish ends a block, or the requests that were hoisted out of one.
func (x *Exec) finish() {
	switch w := x.world; {
	case x.putOff:
		x.forget()
	case x.body == 0:
		w.endPhase(false)
		w.thread, w.lender.Reused = nil, false
		w.Recorder.Leave(trace.Prefetch)
	default:
		x.Sync()
		for _, g := range x.gathers {
			g.release()
		}
		clear(x.gathers)
		x.gathers = x.gathers[:0]
		x.forget()
		w.endBlock()
		w.Recorder.Leave(trace.Compiled)
	}
}

// Prefetch starts transfers for a block to come. They stay with their arrays,
// where the block finds them if it asks for the same version and elements.
func Prefetch(pkg string, d Domain, code func(*Exec)) {
	if x := newExec(pkg, d, 0); x != nil {
		x.world.Recorder.Enter()
		x.Traits = Traits{}
		x.run(code)
		x.finish()
	}
}

func newExec(pkg string, d Domain, body uintptr) *Exec {
	if d.space == nil || d.box.Empty() {
		return nil
	}
	w := d.space.world
	if w.mode != config.Compiled || w.thread != nil {
		return nil
	}
	x := &w.exec
	tags := x.space
	if tags == nil || tags.Name != pkg {
		tags = w.Space(pkg)
	}
	x.open(tags, d, body)
	return x
}

func (x *Exec) open(tags *exchange.Space, d Domain, body uintptr) {
	last := &d.space.last
	if last.box != d.box {
		*last = lastBlock{d.box, d.space.Local(d.box), d.Key()}
	}
	w := d.space.world
	x.print, x.mine, x.done, x.proxy = last.print, last.mine, layout.Box{}, nil
	x.world, x.space, x.domain, x.body = w, tags, d, body
	w.blocks++
	x.blocks, x.Returned, x.phases, x.uneven = w.blocks, 0, 0, false
	x.Thread, x.started, x.putOff, x.failed = batch.Thread{ID: unknownThread}, false, false, nil
}

// run treats a panic before Start as a failed guard: the code there evaluates
// what the threads may never have reached.
func (x *Exec) run(code func(*Exec)) {
	defer func() {
		if value := recover(); value != nil && x.started {
			if slices.ContainsFunc(x.failed, func(in *schedule.Inspection) bool { return in.RanDry(value) }) {
				x.world.Abort(x.failed[0].Failure)
			}
			x.world.Abort(x.failure(value))
		}
	}()
	code(x)
}

func (x *Exec) noteFailure(in *schedule.Inspection) {
	if in.Failure != nil {
		x.failed = append(x.failed, in)
	}
}

// ExpectVote says that the other ranks will wait for this one's Vote.
func (x *Exec) ExpectVote() { x.owesVote = true }

// Vote reports whether all ranks are in favour, with the same key.
func (x *Exec) Vote(inFavour bool, key Key) bool {
	if x.owesVote = false; x.world.Size() == 1 {
		return inFavour
	}
	x.world.CatchUp(true)
	// A fence merges the ranks' lists, without duplicates.
	x.ballot[0] = uint64(key.Identity)
	v := x.world.PassFence(protocol.Verdict{Alive: !inFavour, Written: x.ballot[:]})
	return !v.Alive && len(v.Written) == 1
}

// Start commits to the compiled code.
func (x *Exec) Start() {
	w := x.world
	if w.CatchUp(true); x.body != 0 {
		w.beginBlock(x.print, x.body, false, x.Puts)
	}
	x.started, w.thread = true, &x.Thread
	x.Pattern.Reset()
}

// Links records a step of the block, whose messages the caller sends with its tags.
func (x *Exec) Links(what string, args digest.Digest) func(tag int) Link {
	x.world.step(what, args)
	return func(tag int) Link { return x.world.LinkOn(x.world.ArcIn(x.space, tag)) }
}

// Dims returns the number of indices that a thread has.
func (x *Exec) Dims() int { return x.domain.space.Dims }

// Sync ends the phase.
func (x *Exec) Sync() { x.EndPhase(false) }

// firstPoll is the phase at which ranks first ask whether any thread lives.
const firstPoll = 1 << 16

// SyncUnlessEnded is Sync for a loop that the threads may all have left. Finding
// that out takes a fence, so it is done late, and at doubling intervals.
func (x *Exec) SyncUnlessEnded() bool {
	x.phases++
	poll := x.phases >= firstPoll && x.phases&(x.phases-1) == 0
	if poll {
		x.Open()
	}
	return x.EndPhase(x.Returned < x.Threads()) || !poll
}

// EndPhase is Sync. If the phase is open, it reports whether any rank has a thread alive.
func (x *Exec) EndPhase(alive bool) bool {
	if x.failed != nil {
		x.world.Abort(x.failed[0].Failure)
	}
	x.Thread = batch.Thread{ID: unknownThread}
	return x.world.endPhase(alive)
}

// Runs lists this rank's threads, for a loop that is about to begin and takes no [Sweep].
func (x *Exec) Runs() []layout.Run {
	x.beginLoop()
	if e := x.domain.space.elements; e != nil {
		return e.runs
	}
	return x.domain.space.plans().threads.Get(x.print, x.domain.runs)
}

func (x *Exec) beginLoop() {
	x.loops++
	if w := x.world; len(w.inFlight.All()) > 0 && !x.inspecting && !w.phase.open {
		w.fenceRequests()
	}
}

// Threads returns the number of this rank's threads.
func (x *Exec) Threads() int {
	e := x.domain.space.elements
	if e == nil {
		return x.mine.Len()
	} else if last := len(e.runs) - 1; last >= 0 {
		return e.runs[last].Seq + e.runs[last].N
	}
	return 0
}

// Locals returns zeroed variables for this rank's threads. It reuses those of the
// block's last run, unless the collector has taken them meanwhile.
func Locals[S any](x *Exec) []S {
	if site := x.world.phase.site; site != nil {
		return buffer.Remake[S](&site.locals, x.Threads())
	}
	return make([]S, x.Threads())
}

// Open says that the phase's accesses are known only as they happen.
func (x *Exec) Open() { x.world.phase.open = true }

// Belongs reports whether s is an array of the block's world.
func (s *Share) Belongs(x *Exec) bool { return s.world == x.world }

// Covers reports whether every thread's own index is in range in s.
func (s *Share) Covers(x *Exec) bool {
	end := &x.domain.box.Hi
	return end[0] <= s.Size[0] && end[1] <= s.Size[1] && end[2] <= s.Size[2] && s.IsAligned(x)
}

func (s *Share) aligned(x *Exec) bool { return s.space.print == x.domain.space.print }

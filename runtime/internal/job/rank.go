package job

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/goroutines"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/parking"
	"github.com/commopt/commopt/runtime/internal/record"
	"github.com/commopt/commopt/runtime/internal/transport/local"
	"github.com/commopt/commopt/runtime/internal/transport/mesh"
)

// A rank is the coordinator's agent beside one node.
type rank struct {
	process *process
	node    *node.Node
	notify  func(control.Notice)
	mesh    *mesh.Mesh     // nil if the ranks are joined directly, or by MPI
	delayed *local.Delayed // in front of the mesh, under jitter
	sampler sampler

	family   atomic.Pointer[goroutines.Family]
	returned chan struct{} // nil until the body starts
}

func (p *process) addRank(number int, notify func(control.Notice)) *rank {
	r := &rank{process: p, notify: notify}
	r.node = node.New(number, p.config, func(err error) { r.report(control.Failed, err) })
	p.ranks = append(p.ranks, r)
	return r
}

func (r *rank) report(kind control.NoticeKind, err error) {
	if errors.Is(err, syscall.EMFILE) {
		kind = control.Failed // this is the cause, and what the peers report only follows from it
	}
	if _, unanimous := errors.AsType[Unanimous](err); !unanimous {
		err = fmt.Errorf("rank %d: %w", r.node.Rank(), err)
	}
	r.notify(control.Notice{Kind: kind, Failure: control.NewFailure(err)})
}

// obey carries out an order. Orders come one at a time.
func (r *rank) obey(order control.Order) {
	answer := control.Notice{Kind: control.Answer}
	switch order.Kind {
	case control.Listen:
		if order.Record != nil {
			r.node.Record(record.New(*order.Record))
		}
		if err := r.listen(&answer); err != nil {
			r.node.Fail(err)
			return
		}
	case control.Expose:
		if err := r.expose(&answer); err != nil {
			r.node.Fail(err)
			return
		}
	case control.Connect:
		r.connect(order)
		return
	case control.Start:
		if err := r.sampler.start(order.Sampling); err != nil {
			r.node.Fail(Unanimous{err})
			return
		}
		r.returned = make(chan struct{})
		go r.runBody()
	case control.TakePulse:
		r.checkLinks()
		step := r.node.ExchangeSteps(order.Steps)
		if answer.Pulse = r.node.Pulse(); answer.Pulse.InPar {
			answer.Pulse.Step = step
		}
	case control.Inspect, control.Verify:
		answer.Activity.Working = true
		if family := r.family.Load(); family != nil && !parking.Busy() {
			answer.Activity = r.inspect(family, order)
		}
	case control.Describe:
		answer.Waits = r.node.Survey()
	case control.Seal:
		r.checkLinks()
		r.node.Seal()
		answer.Pulse = r.node.Pulse()
	case control.End:
		answer.Traffic, answer.Unreceived = r.node.Traffic(), r.node.Unreceived()
		if r.mesh != nil {
			answer.Traffic.Connections, answer.Traffic.Segments = r.mesh.Counts()
		}
		if recorder := r.node.Recorder(); recorder != nil {
			answer.Profile, answer.Trace = recorder.Results(r.node.Rank() == 0)
		}
		answer.Samples = r.sampler.stop()
		if r.isInMPI() {
			go r.settleMPI(answer) // it waits for ranks that may have yet to get the order
			return
		}
	case control.Abort:
		r.node.Abort(order.Failure)
		return
	}
	r.notify(answer)
}

// checkLinks finds a partition between two ranks that both reach the coordinator.
func (r *rank) checkLinks() {
	if r.mesh != nil {
		r.mesh.CheckLinks()
	}
}

func (r *rank) runBody() {
	defer close(r.returned)
	r.family.Store(goroutines.Found(r.node.Rank()))
	returned := false
	defer func() {
		if value := recover(); value != nil {
			r.node.Fail(panicError(value))
		} else if !returned && r.node.Err() == nil {
			position, callee := callsite.Here().Entry()
			r.node.Fail(fmt.Errorf("the body's goroutine was ended by %s at %s", callee, position))
		}
	}()
	r.node.Recorder().Begin()
	err := r.process.body(r.node)
	r.node.Recorder().End()
	returned = true
	if err != nil {
		r.node.Fail(err)
	} else {
		r.notify(control.Notice{Kind: control.Finished})
	}
}

// panicError describes a panic from a function that it deferred.
func panicError(value any) error {
	err, ok := value.(error)
	if !ok {
		err = fmt.Errorf("%v", value)
	}
	stack := callsite.Here()
	users := stack.Users()
	if users == nil {
		users = stack
	}
	var trace strings.Builder
	const shown = 10
	for _, frame := range users[:min(len(users), shown)] {
		fmt.Fprintf(&trace, "\n  in %s at %s", frame.Function, frame.Position)
	}
	return fmt.Errorf("panic at %s: %w%s", users[0].Position, err, trace.String())
}

// close waits for the body until expired, then stops the rank's goroutines.
func (r *rank) close(expired <-chan struct{}) {
	if r.returned != nil {
		select {
		case <-r.returned:
		case <-expired:
		}
	}
	if r.delayed != nil {
		r.delayed.Close()
	}
	if r.mesh != nil {
		r.mesh.Close()
	}
	r.node.Close()
}

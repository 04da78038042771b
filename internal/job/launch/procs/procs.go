// Package procs owns a job's processes on one host: it starts one per rank,
// passes on their input and output, and sees to it that none is left.
package procs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/launch/console"
	"github.com/commopt/commopt/internal/job/reaper"
	"github.com/commopt/commopt/internal/job/warning"
)

// MaxProcesses keeps a mistyped -n from exhausting a host.
const MaxProcesses = 4096

// CheckCount refuses more ranks than one host may have.
func CheckCount(ranks int) error {
	if ranks > MaxProcesses {
		return fmt.Errorf("%d ranks are too many: the launcher starts at most %d processes on a host", ranks, MaxProcesses)
	}
	return nil
}

// Work is what one host is to run.
type Work struct {
	Binary       string
	Name         string // that it is called by, if not Binary
	Args         []string
	Environment  []string // on top of the host's
	First, Count int      // the ranks
	Coordinator  control.Invitation
}

// Streams are the job's. Input goes to rank 0, and may be nil.
type Streams struct {
	Input          io.Reader
	Output, Errors *console.Outlet
}

// An Exit is how a rank's process ended.
type Exit struct {
	Rank   int
	Status int
	How    string // such as "exited with status 3"
}

// A Group is the running ranks of a host.
type Group struct {
	processes []*process
	groups    reaper.Groups
	abandoned atomic.Bool // a rank could not be started, which is why the others end
}

// Start starts the ranks, or as many as it can before ctx ends. exited is
// called once for each, unless Start fails.
func Start(ctx context.Context, work Work, streams Streams, exited func(Exit)) (*Group, error) {
	g := &Group{groups: reaper.NewGroups()}
	for rank := work.First; rank < work.First+work.Count && ctx.Err() == nil; rank++ {
		if err := g.start(rank, work, streams, exited); err != nil {
			g.abandoned.Store(true)
			g.Dismiss()
			return nil, fmt.Errorf("starting rank %d: %w", rank, Advise(err))
		}
	}
	return g, nil
}

// Advise says what to do, if err is for a lack of descriptors.
func Advise(err error) error {
	if errors.Is(err, syscall.EMFILE) {
		return fmt.Errorf("%w; the launcher needs four descriptors for each rank of a host and for each other host, so raise `ulimit -n`", err)
	}
	return err
}

// Warn signals the ranks, and not what they have started, which they may need to save their work.
func (g *Group) Warn(s warning.Signal) {
	for _, p := range g.processes {
		s.Send(p.command.Process)
	}
}

// Dismiss kills the ranks that are left, and returns once the last of their
// output has been passed on.
func (g *Group) Dismiss() {
	for _, p := range g.processes {
		_ = p.command.Process.Kill()
	}
	var closing sync.WaitGroup
	for _, p := range g.processes {
		closing.Go(func() {
			<-p.exited
			p.closeStreams()
		})
	}
	closing.Wait()
	g.groups.Close()
}

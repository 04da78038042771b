package par

import (
	"fmt"
	"sync"

	"github.com/commopt/commopt/internal/job/warning"
	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/bridge"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/job"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/progress"
)

// A World is one rank's view of a job.
type World struct {
	engine  *engine.World
	comm    func() *comm.Comm
	signals *signals
	bar     *progress.Bar // nil unless this is rank 0, and somebody watches
}

// Main runs body as this process's rank of the launcher's job. A program that
// is started alone is one rank or, with COMMOPT_N, that many processes. If the
// job fails, Main prints why and exits with a non-zero status.
func Main(body func(w *World) error) {
	s := signalsSinceStart()
	job.Main(rank(body, s))
	// The ranks are not signalled at one instant, and a late one is still to finish.
	if !s.told.Load() {
		s.latch.Release()
	}
}

// Run runs body on the given number of ranks in this process, and returns the
// failure that ended the job, if any. The ranks are goroutines, so they share
// the variables that body captures, and those of packages.
func Run(ranks int, body func(w *World) error, opts ...Option) error {
	s := &signals{latch: warning.NewLatch()}
	defer s.latch.Release()
	return job.Run(ranks, rank(body, s), opts...)
}

func rank(body func(*World) error, s *signals) func(*node.Node) error {
	return func(n *node.Node) error {
		var bar *progress.Bar
		if n.Rank() == 0 {
			bar = progress.NewBar()
			defer bar.Erase()
		}
		return engine.Run(n, func(w *engine.World) error {
			return body(&World{w, sync.OnceValue(func() *comm.Comm { return bridge.World(n).(*comm.Comm) }), s, bar})
		})
	}
}

// An Option configures [Run]. Those of package comm apply too.
type Option = comm.Option

// A Mode says how blocks run. All modes give the same results.
type Mode = config.Mode

const (
	// Compiled runs the rewriter's code for a block that has any, and other
	// blocks batched. It is the default.
	Compiled Mode = config.Compiled
	// Batched parks a thread that misses, and sends many misses together.
	Batched Mode = config.Batched
	// Naive makes a round trip for each remote read, and ends each phase in a barrier.
	Naive Mode = config.Naive
)

// WithMode sets the mode, in place of COMMOPT_MODE.
func WithMode(m Mode) Option { return job.WithMode(m) }

// Rank returns this rank's number, from 0 to Size()-1.
func (w *World) Rank() int { return w.engine.Rank() }

// Size returns the number of ranks.
func (w *World) Size() int { return w.engine.Size() }

// Sync ends the calling thread's phase. When it returns, the thread sees the updates that all
// threads have made in that phase. Threads need not Sync equally often. It must be called inside a
// block.
func (w *World) Sync() { w.engine.Sync() }

// Printf prints to standard output on rank 0, and does nothing on the others.
func (w *World) Printf(format string, args ...any) {
	if w.Rank() == 0 {
		w.bar.Erase()
		fmt.Printf(format, args...)
	}
}

// Comm returns a communicator for explicit messages, which never sees par's traffic.
func (w *World) Comm() *comm.Comm { return w.comm() }

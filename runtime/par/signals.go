package par

import (
	"sync/atomic"

	"github.com/commopt/commopt/internal/job/warning"
	"github.com/commopt/commopt/runtime/internal/collective"
)

// signals is what the ranks of a job in this process know of its signals.
type signals struct {
	latch *warning.Latch
	told  atomic.Bool // Signalled has returned true
}

// early catches what comes before the first Main, as while a program reads its input.
var early atomic.Pointer[warning.Latch]

func init() { early.Store(warning.NewLatch()) }

func signalsSinceStart() *signals {
	if latch := early.Swap(nil); latch != nil {
		return &signals{latch: latch}
	}
	return &signals{latch: warning.NewLatch()}
}

// Signalled reports whether any rank has had SIGUSR1, SIGUSR2 or SIGTERM, by
// which a scheduler warns a job to save its work and return. It is collective,
// gives the same answer on every rank, and stays true once it is. It costs about
// as much as a [Reducer.Take], so it can be asked at every step.
//
// SIGUSR1 and SIGUSR2 count from the start of the program, or of [Run]. SIGTERM
// ends the process as usual until the first call, and is caught from then on.
func (w *World) Signalled() bool {
	signalled := collective.Any(w.engine, "Signalled", w.signals.latch.IsSet())
	if signalled {
		w.signals.told.Store(true)
	}
	return signalled
}

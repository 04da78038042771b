//go:build unix

package par_test

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

func TestSignalled(t *testing.T) {
	for _, s := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGTERM} {
		var steps [5]int
		err := par.Run(len(steps), func(w *par.World) error {
			if w.Signalled() {
				return errors.New("signalled too early, or by an earlier job's signal")
			}
			if w.Barrier(); w.Rank() == 3 {
				_ = syscall.Kill(os.Getpid(), s)
			}
			for !w.Signalled() {
				steps[w.Rank()]++
			}
			if !w.Signalled() {
				return errors.New("the signal is forgotten")
			}
			return nil
		})
		if n := steps[0]; err != nil || steps != [5]int{n, n, n, n, n} {
			t.Errorf("%v: the ranks stopped at %v: %v", s, steps, err)
		}
	}
}

func TestSignalledCostsAMessageForEachDoubling(t *testing.T) {
	var stats comm.Stats
	err := par.Run(8, func(w *par.World) error {
		w.Signalled()
		return nil
	}, comm.WithStats(&stats))
	if err != nil || stats.Messages != 8*3 || stats.Fences+stats.Barriers != 0 {
		t.Errorf("%+v, %v", stats, err)
	}
}

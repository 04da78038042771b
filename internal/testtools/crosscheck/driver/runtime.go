//go:build !reference

package driver

import (
	"errors"
	"fmt"
	"os"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

func execute(run Run, body func(*par.World) error) (fallbacks int64, err error) {
	mode, ok := map[string]par.Mode{"naive": par.Naive, "batched": par.Batched, "compiled": par.Compiled}[run.Mode]
	if !ok {
		return 0, fmt.Errorf("no mode %q", run.Mode)
	}
	var stats comm.Stats
	opts := []par.Option{par.WithMode(mode), comm.WithStats(&stats)}
	if run.Jitter%4 == 0 {
		opts = append(opts, comm.WithSyncSends())
	}
	// An odd seed makes small arrays go the ways of large ones, which in shared memory includes being read in
	// place. Only the variables give both jitter and a transport, since each of the options undoes the other.
	transport := comm.Auto
	if run.Jitter%4 == 1 {
		transport = comm.SharedMemory
	}
	if err := errors.Join(os.Setenv("COMMOPT_JITTER", fmt.Sprint(run.Jitter)), os.Setenv("COMMOPT_TRANSPORT", string(transport))); err != nil {
		return 0, err
	}
	err = par.Run(run.Ranks, body, opts...)
	return stats.Fallbacks, err
}

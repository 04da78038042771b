//go:build !reference

package driver

import (
	"fmt"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

func execute(run Run, body func(*par.World) error) (fallbacks int64, err error) {
	mode, ok := map[string]par.Mode{"naive": par.Naive, "batched": par.Batched, "compiled": par.Compiled}[run.Mode]
	if !ok {
		return 0, fmt.Errorf("no mode %q", run.Mode)
	}
	var stats comm.Stats
	opts := []par.Option{par.WithMode(mode), comm.WithJitter(run.Jitter), comm.WithStats(&stats)}
	if run.Jitter%4 == 0 {
		opts = append(opts, comm.WithSyncSends())
	}
	// An odd seed makes small arrays go the ways of large ones, which here includes being read in place.
	if run.Jitter%4 == 1 {
		opts = append(opts, comm.WithTransport(comm.SharedMemory))
	}
	err = par.Run(run.Ranks, body, opts...)
	return stats.Fallbacks, err
}

//go:build mpi

package job

import (
	"errors"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/reach"
	"github.com/commopt/commopt/internal/job/control/rendezvous"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/processor"
	"github.com/commopt/commopt/runtime/internal/transport/mpi"
)

// Both are nil unless this process is a rank in MPI.
var (
	world       *mpi.World
	worldConfig *config.Config // of the job that it is a rank of
)

// runInMPI runs the process as the rank that MPI says, if MPI's launcher has
// started it. The coordinator is still reached by TCP, so a failure can be
// heard of and named whatever state it has left MPI in.
func runInMPI(c *config.Config, body func(*node.Node) error) (ran bool, err error) {
	dismiss := func() {}
	defer func() { dismiss() }()
	member, err := rendezvous.TakeInMPI(&c.Settings, func() (_ rendezvous.World, err error) {
		dismiss = postSentinel()
		if world, err = mpi.Join(); err != nil {
			return rendezvous.World{}, err
		}
		return rendezvous.World{Library: mpi.Library(), Rank: world.Rank, Ranks: world.Size, Broadcast: world.Broadcast}, nil
	})
	if err == nil && member == nil && isOneOfSeveral(c) {
		err = mpi.StayOut()
	}
	if err != nil || member == nil {
		return err != nil, err
	}
	worldConfig = c
	if err := runAt(c, member, body); err != nil {
		return true, err
	}
	return true, world.Leave()
}

// isInMPI is false for the ranks of a Run, even in a process that MPI has started.
func (r *rank) isInMPI() bool { return r.process.config == worldConfig }

func (r *rank) addressInMPI() (control.Address, error) {
	if !r.isInMPI() {
		return control.Address{}, errors.New("-transport mpi is for the Main of processes that mpirun or srun has started")
	}
	return control.Address{Host: reach.Host(), Cores: processor.Binding()}, nil
}

func (r *rank) connectByMPI(pace node.Pace) error {
	carrier, err := world.Carry(r.node, r.lose)
	if err == nil {
		// No arrival wakes a waiter that has parked; it is only found between naps.
		pace.Spin *= 10
		r.node.Use(carrier, nil, pace)
	}
	return err
}

// settleMPI puts off the answer to the last order until MPI is ready to be left.
func (r *rank) settleMPI(answer control.Notice) {
	if err := world.Settle(); err != nil {
		r.report(control.Failed, err)
		return
	}
	r.notify(answer)
}

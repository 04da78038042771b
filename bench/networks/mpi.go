package main

import (
	"os"
	"os/exec"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
)

func measureMPI(r *rig.Rig) error {
	if !r.FindMPI() {
		return nil
	}
	if compiler, err := exec.LookPath("mpicc.openmpi"); err == nil {
		_ = os.Setenv("MPICC", compiler) // as the rig chooses, where several MPIs are installed
	}
	if err := r.BuildPar("mpi", "-mpi", "./bench/messages/probe"); err != nil {
		return err
	}
	if err := r.BuildC("peer", "bench/messages/peer/probe.c"); err != nil {
		return err
	}
	table.Header("two ranks on Open MPI", "commopt", "C", "ratio (range)")
	for _, transport := range rig.Transports {
		for _, w := range rows {
			ours, theirs := r.LaunchMPI(2, transport, r.Path("mpi", "probe")), r.LaunchMPI(2, transport, r.Path("peer"))
			if err := w.compare(r, transport+": "+w.title, ours, theirs); err != nil {
				return err
			}
		}
	}
	return nil
}

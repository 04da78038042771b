//go:build !mpi

package job

import (
	"errors"
	"fmt"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/node"
)

var errNoMPI = errors.New("-transport mpi needs a binary from `commopt build -mpi`")

// runInMPI refuses a program that calls MPI by itself. A launcher serves only
// one client in a process, and without its launcher each rank would be an MPI
// world of its own. Only a binary that is built for MPI can share it, or tell.
func runInMPI(c *config.Config, _ func(*node.Node) error) (ran bool, err error) {
	if !isOneOfSeveral(c) {
		return false, nil
	}
	if caller := callerOfMPI(); caller != "" {
		return true, fmt.Errorf("%s calls MPI: build the program with `commopt build -mpi`, and start it with that MPI's launcher", caller)
	}
	return false, nil
}

func (*rank) isInMPI() bool { return false }

func (*rank) settleMPI(control.Notice) {}

func (*rank) addressInMPI() (control.Address, error) { return control.Address{}, errNoMPI }

func (*rank) connectByMPI(node.Pace) error { return errNoMPI }

//go:build !mpi

package job

import (
	"errors"

	"github.com/commopt/commopt/internal/control"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/node"
)

var errNoMPI = errors.New("-transport mpi needs a binary from `commopt build -mpi`")

func runInMPI(*config.Config, func(*node.Node) error) (ran bool, err error) { return false, nil }

func (*rank) isInMPI() bool { return false }

func (*rank) settleMPI(control.Notice) {}

func (*rank) addressInMPI() (control.Address, error) { return control.Address{}, errNoMPI }

func (*rank) connectByMPI(node.Pace) error { return errNoMPI }

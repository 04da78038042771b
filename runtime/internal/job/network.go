package job

import (
	"errors"

	"github.com/commopt/commopt/internal/control"
	"github.com/commopt/commopt/runtime/internal/stats"
)

// network is a rank's channels to other processes.
type network struct {
	needless bool // the ranks are joined directly
}

func (r *rank) listen(*control.Notice) error {
	if !r.network.needless {
		return errors.New("only the in-process transport is built in")
	}
	return nil
}

func (r *rank) connect(_ control.Order, connected func()) { connected() }

func (r *rank) countConnections(*stats.Report) {}

func (n *network) close() {}

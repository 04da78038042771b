package job

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/commopt/commopt/internal/control"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/node"
)

// errReported stands for a failure that the coordinator's process prints.
var errReported = errors.New("the job has failed")

// seated is set once this process has been a rank of a launcher's job.
var seated atomic.Bool

// Main runs body as this process's rank of the launcher's job or, if the
// process was started alone, on in-process ranks. It returns when every rank's
// body has. If the job fails, the failure is printed once and Main exits.
func Main(body func(*node.Node) error) {
	err := runMain(body)
	if err == nil {
		return
	}
	if err != errReported {
		fmt.Fprintln(os.Stderr, "commopt:", err)
	}
	os.Exit(1)
}

func runMain(body func(*node.Node) error) error {
	if seated.Load() {
		return errors.New("a launched program can call Main only once")
	}
	c, err := config.FromEnvironment()
	if err != nil {
		return err
	}
	if err := c.Check(); err != nil {
		return err
	}
	seat, err := control.TakeSeat(c.Ranks)
	if err != nil {
		return err
	}
	if seat == nil {
		return runHere(c, body, exitGrace)
	}
	seated.Store(true)
	if runtime.GOMAXPROCS(0) < 2 && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(2) // one to compute, one to answer meanwhile
	}
	if seat.Rendezvous && seat.Rank == 0 {
		return runAsHost(c, seat, body)
	}
	return runSeated(c, seat, body)
}

// runAsHost runs rank 0 and the coordinator of a job that has no commopt launcher.
func runAsHost(c *config.Config, seat *control.Seat, body func(*node.Node) error) error {
	coordinator, err := control.NewCoordinator(c.Settings, c.Stderr)
	if err != nil {
		return err
	}
	server, err := coordinator.Serve(seat.Address, seat.Secret)
	if err != nil {
		return err
	}
	p := &process{config: c, body: body, secret: seat.Secret}
	coordinator.Join(0, p.addRank(0, func(notice control.Notice) { coordinator.Hear(0, notice) }).obey)
	_, failure := coordinator.Run()
	server.Close()
	p.close(exitGrace)
	if failure != nil {
		return failure
	}
	return nil
}

// runSeated runs a rank whose coordinator is in another process.
func runSeated(c *config.Config, seat *control.Seat, body func(*node.Node) error) error {
	line, err := seat.Dial(c.Settings)
	if err != nil {
		return fmt.Errorf("rank %d: %w", seat.Rank, err)
	}
	defer line.Close()
	p := &process{config: c, body: body, secret: seat.Secret}
	r := p.addRank(seat.Rank, line.Send)
	defer p.close(exitGrace)

	// The coordinator applies the timeout to the ranks. Where it is rank 0,
	// the others apply it to rank 0, leaving it time to report first.
	host, patience := "the launcher", time.Duration(0)
	if seat.Rendezvous {
		host = "rank 0"
		if c.Timeout > 0 {
			patience = c.Timeout + time.Second
		}
	}
	for {
		order, err := line.ReceiveWithin(patience)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			err = fmt.Errorf("rank %d: timeout: %s sent no heartbeat for %v", seat.Rank, host, c.Timeout)
		} else if err != nil {
			err = fmt.Errorf("rank %d: %s has gone: %w", seat.Rank, host, err)
		}
		if err != nil {
			r.node.Abort(err)
			return err
		}
		r.obey(order)
		switch order.Kind {
		case control.End:
			return nil
		case control.Abort:
			return errReported
		}
	}
}

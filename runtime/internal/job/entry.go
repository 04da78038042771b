package job

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"

	"github.com/commopt/commopt/internal/job/control/rendezvous"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/node"
)

// errReported stands for a failure that has been printed, here or by another process.
var errReported = errors.New("the job has failed")

// wasMember is set once this process has been a rank of a launcher's job.
var wasMember atomic.Bool

// Main runs body as this process's rank of the launcher's job or, if the
// process was started alone, as the only rank. It returns when every rank's
// body has. If the job fails, the failure is printed once and Main exits.
func Main(body func(*node.Node) error) {
	err := runMain(body)
	if err == nil {
		return
	}
	if err != errReported {
		announce(err)
	}
	os.Exit(1)
}

func announce(err error) { fmt.Fprintln(os.Stderr, "commopt:", err) }

func runMain(body func(*node.Node) error) error {
	if wasMember.Load() {
		return errors.New("a launched program can call Main only once: Run starts further jobs, inside one process")
	}
	c, err := config.FromEnvironment()
	if err != nil {
		return err
	}
	if err := c.Check(); err != nil {
		return err
	}
	if ran, err := runInMPI(c, body); ran {
		return err
	}
	member, err := rendezvous.Take(&c.Settings)
	if err != nil {
		return err
	}
	if member == nil {
		return runHere(c, body, exitGrace)
	}
	return runAt(c, member, body)
}

// runAt runs one rank of a job of several processes.
func runAt(c *config.Config, member *rendezvous.Member, body func(*node.Node) error) error {
	wasMember.Store(true)
	if runtime.GOMAXPROCS(0) < 2 && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(2) // one to compute, one to answer meanwhile
	}
	if member.Led {
		return runAsClient(c, member, body)
	}
	defer keepWatch(member, c.Timeout)()
	if member.Rank == 0 {
		return runAsHost(c, member, body)
	}
	return runAsClient(c, member, body)
}

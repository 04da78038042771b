// Package rendezvous owns how a process learns its place in a job from its
// environment, and how it finds rank 0 when no commopt launcher has started it.
// docs/reference/clusters.md states the contract.
package rendezvous

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/settings"
)

const (
	ranksVariable       = "COMMOPT_N"
	rankVariable        = "COMMOPT_RANK"
	secretVariable      = "COMMOPT_SECRET"
	coordinatorVariable = "COMMOPT_COORDINATOR"
	rendezvousVariable  = "COMMOPT_RENDEZVOUS"
	aloneVariable       = "COMMOPT_ALONE"
)

// A Member is a process's place in a job of several processes.
type Member struct {
	Rank, Ranks int
	Store       Store
	Secret      string // if empty, rank 0 makes one and the store carries it

	Led      bool   // commopt's launcher runs the coordinator; otherwise rank 0 does
	Launcher string // another, if one was recognized

	place      string // where rank 0 listens, if not reach.Outward
	early      bool   // the store may answer before rank 0 listens
	posted     bool
	unnumbered bool // the launcher gives the job no id
}

// A Store is where the ranks find the coordinator's invitation.
type Store interface {
	// Post is called once, by rank 0. The zero Invitation calls the job off.
	Post(context.Context, control.Invitation) error
	Read(context.Context) (control.Invitation, error)
	// Withdraw is called by rank 0 when nobody else will read.
	Withdraw()
}

// Environment returns the NAME=value pairs that give a child of commopt's launcher its membership.
func Environment(rank int, coordinator control.Invitation) []string {
	return []string{
		rankVariable + "=" + strconv.Itoa(rank),
		secretVariable + "=" + coordinator.Secret,
		coordinatorVariable + "=" + coordinator.Addresses,
		rendezvousVariable + "=",
	}
}

// Take returns this process's membership, or nil if it is alone, and sets job.Ranks
// to the job's size. It removes the variables that it has used, so that
// the process's children neither learn the secret nor take themselves for this rank.
func Take(job *settings.Settings) (*Member, error) {
	if errClaimed != nil {
		return nil, errClaimed
	}
	c := takeContract()
	member, err := c.member(job)
	switch {
	case err != nil:
		return nil, err
	case member == nil && os.Getenv(ranksVariable) != "" && job.Ranks > 1:
		return nil, fmt.Errorf("%s is %d, but this process is already running as the only rank: "+
			"set it before the program starts, or call Run for ranks in one process", ranksVariable, job.Ranks)
	case member == nil:
		job.Ranks = 1
		return nil, nil
	}
	forgetJob()
	job.Ranks = member.Ranks
	return member, job.Check()
}

// A contract holds the variables that are not settings.
type contract struct{ rank, secret, coordinator, rendezvous string }

func takeContract() contract {
	if held != nil {
		return *held
	}
	return contract{takeVariable(rankVariable), takeVariable(secretVariable), takeVariable(coordinatorVariable), takeVariable(rendezvousVariable)}
}

func takeVariable(name string) string {
	defer func() { _ = os.Unsetenv(name) }()
	return os.Getenv(name)
}

var errIncomplete = fmt.Errorf("a rank needs all of %s, %s, %s and %s", ranksVariable, rankVariable, secretVariable, rendezvousVariable)

func (c contract) member(job *settings.Settings) (*Member, error) {
	if c.rank != "" || c.coordinator != "" {
		return c.memberByHand(job.Ranks)
	}
	p, err := Detect()
	switch {
	case err != nil:
		return nil, err
	case p != nil:
		return c.memberAsPlaced(p, job)
	case c.rendezvous != "" && !isToldAlone():
		return nil, errIncomplete
	}
	return nil, nil
}

func (c contract) memberByHand(ranks int) (*Member, error) {
	if c.rank == "" || c.secret == "" || cmp.Or(c.coordinator, c.rendezvous) == "" || os.Getenv(ranksVariable) == "" {
		return nil, errIncomplete
	}
	rank, err := strconv.Atoi(c.rank)
	if err != nil || rank < 0 || rank >= ranks {
		return nil, fmt.Errorf("invalid value %q for %s: want 0 to %d", c.rank, rankVariable, ranks-1)
	}
	m := &Member{Rank: rank, Ranks: ranks, Secret: c.secret}
	if c.coordinator != "" {
		m.Led, m.Store = true, fixed{Addresses: c.coordinator, Secret: c.secret}
		return m, nil
	}
	return m, m.meetAt(c.rendezvous)
}

func (c contract) memberAsPlaced(p *Placement, job *settings.Settings) (*Member, error) {
	store, err := openPMI(p, control.JoinPatience(*job))
	if err != nil {
		return nil, err
	}
	sized := os.Getenv(ranksVariable) != ""
	if p.Ranks == 0 && sized {
		p.Ranks = job.Ranks
	}
	switch {
	case p.Ranks == 1:
		return nil, nil
	case p.Ranks == 0:
		return nil, fmt.Errorf("%v, but does not say of how many: set %s, with %s", p, ranksVariable, advice)
	case sized && p.Ranks != job.Ranks, p.Rank >= p.Ranks:
		return nil, fmt.Errorf("%v, but %s is %d", p, ranksVariable, job.Ranks)
	}
	m := &Member{Rank: p.Rank, Ranks: p.Ranks, Secret: c.secret, Launcher: p.name}
	switch {
	case store != nil && c.rendezvous == "":
		store.secret = c.secret
		m.Store = store
		return m, nil
	case c.rendezvous == "" || c.secret == "":
		hint := ""
		if p.launcher == srun {
			hint = "use srun --mpi=pmi2, or "
		}
		return nil, fmt.Errorf("%v, but it cannot find the others: %sgive all of them %s", p, hint, advice)
	}
	m.Secret, m.unnumbered = p.secretFrom(c.secret), p.ids == nil
	return m, m.meetAt(c.rendezvous)
}

const advice = secretVariable + " (a random text) and " + rendezvousVariable + " (a shared folder, or HOST:PORT of rank 0). " +
	aloneVariable + "=1 runs each as a job of its own"

// fixed is a store that was filled in beforehand.
type fixed control.Invitation

func (fixed) Post(context.Context, control.Invitation) error { return nil }

func (f fixed) Read(context.Context) (control.Invitation, error) { return control.Invitation(f), nil }

func (fixed) Withdraw() {}

// ErrCalledOff means that rank 0 has failed to start, and has said why.
var ErrCalledOff = errors.New("rank 0 could not start the job")

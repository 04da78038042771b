package rendezvous

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/settings"
)

// A World is the processes that an MPI knows.
type World struct {
	Library     string
	Rank, Ranks int
	Broadcast   func(fromRank0 []byte) ([]byte, error)
}

// TakeInMPI is Take for a binary that is linked with MPI, and sets job.Transport
// too. It returns nil, without calling join, for a process that is alone or
// has been given another way to find the others.
func TakeInMPI(job *settings.Settings, join func() (World, error)) (*Member, error) {
	carries := job.Transport == settings.Auto || job.Transport == settings.MPI
	if held != nil || errClaimed != nil || os.Getenv(rankVariable) != "" || !carries && os.Getenv(rendezvousVariable) != "" {
		return nil, nil
	}
	p, err := Detect()
	if err != nil || (p == nil || p.Ranks == 1) && job.Transport != settings.MPI {
		return nil, err
	}
	w, err := join()
	if err != nil {
		return nil, err
	}
	if p != nil && (w.Rank != p.Rank || p.Ranks != 0 && w.Ranks != p.Ranks) {
		return nil, fmt.Errorf("%v, but %s takes it for rank %d of %d: start it with that MPI's own launcher, "+
			"or build it again with MPICC set to the compiler of this one", p, w.Library, w.Rank, w.Ranks)
	}
	if os.Getenv(ranksVariable) != "" && job.Ranks != w.Ranks {
		return nil, fmt.Errorf("MPI has %d ranks, but %s is %d", w.Ranks, ranksVariable, job.Ranks)
	}
	secret := os.Getenv(secretVariable)
	m := &Member{Rank: w.Rank, Ranks: w.Ranks, Secret: secret, Store: &mpiStore{broadcast: w.Broadcast, secret: secret}}
	if p != nil {
		m.Launcher = p.name
	}
	_, _ = os.Unsetenv(secretVariable), os.Unsetenv(rendezvousVariable)
	forgetJob()
	if job.Ranks = w.Ranks; carries {
		job.Transport = settings.MPI
	}
	return m, job.Check()
}

// An mpiStore is one broadcast. It takes no deadline: all ranks have just
// started MPI together, and its launcher ends the job if one has gone.
type mpiStore struct {
	broadcast func([]byte) ([]byte, error)
	secret    string // if every rank has it already, it is not posted
	posted    bool
}

func (b *mpiStore) Post(_ context.Context, invitation control.Invitation) error {
	if b.posted {
		return nil
	}
	if b.posted = true; b.secret != "" {
		invitation.Secret = ""
	}
	_, err := b.broadcast([]byte(invitation.Addresses + " " + invitation.Secret))
	return err
}

func (b *mpiStore) Read(context.Context) (control.Invitation, error) {
	text, err := b.broadcast(nil)
	addresses, secret, _ := strings.Cut(string(text), " ")
	if err == nil && addresses == "" {
		err = ErrCalledOff
	}
	return control.Invitation{Addresses: addresses, Secret: cmp.Or(secret, b.secret)}, err
}

func (*mpiStore) Withdraw() {}

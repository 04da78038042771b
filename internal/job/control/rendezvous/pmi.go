package rendezvous

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/pmi"
)

const (
	pmiDescriptorVariable = "PMI_FD"
	pmiPortVariable       = "PMI_PORT"
	pmiIDVariable         = "PMI_ID"
	pmiJobVariable        = "PMI_JOBID"
)

// A pmiStore is the launcher's key-value space.
type pmiStore struct {
	open   func() (*pmi.Client, error)
	secret string // if every rank has it already, it is not posted
}

// openPMI returns nil if the launcher serves no PMI. It completes p if it has to ask.
func openPMI(p *Placement, patience time.Duration) (*pmiStore, error) {
	switch {
	case !p.isServedPMI():
		return nil, nil
	case p.launcher != pmiByPort && os.Getenv(pmiDescriptorVariable) != "":
		fd, err := number(pmiDescriptorVariable, 0)
		return &pmiStore{open: func() (*pmi.Client, error) { return inherit(fd) }}, err
	case os.Getenv(pmiPortVariable) != "" && os.Getenv(pmiIDVariable) != "":
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		client, rank, ranks, err := pmi.Dial(ctx, os.Getenv(pmiPortVariable), os.Getenv(pmiIDVariable))
		if err != nil {
			return nil, fmt.Errorf("%v: %w", p, err)
		}
		if p.Rank, p.Ranks = rank, ranks; ranks == 1 {
			return nil, client.Publish(ctx, "") // the conversation has begun, and has to end
		}
		return &pmiStore{open: func() (*pmi.Client, error) { return client, nil }}, nil
	}
	return nil, nil
}

// isServedPMI reports whether PMI's variables are of p's job, and not an outer one's.
func (p *Placement) isServedPMI() bool {
	isOfStep := p.launcher == srun && os.Getenv(pmiJobVariable) == strings.Join(p.ids, ".")
	return p.isPMI() || p.agreesWithPMI() && (hasPMIDescriptor() || isOfStep)
}

func (p *Placement) agreesWithPMI() bool {
	other, err := pmiByDescriptor.place()
	return err == nil && other.Rank == p.Rank && other.Ranks == p.Ranks
}

func hasPMIDescriptor() bool {
	fd, err := number(pmiDescriptorVariable, 0)
	return err == nil && isInheritedSocket(fd)
}

// inherit takes care not to write to a file of the program's that has the same number.
func inherit(fd int) (*pmi.Client, error) {
	if !isInheritedSocket(fd) {
		return nil, fmt.Errorf("%s is %d, but something between the launcher and this process has closed that: "+
			"keep it open, or give all ranks %s", pmiDescriptorVariable, fd, advice)
	}
	return pmi.New(os.NewFile(uintptr(fd), pmiDescriptorVariable)), nil
}

func (b *pmiStore) Post(ctx context.Context, invitation control.Invitation) error {
	if b.secret != "" {
		invitation.Secret = ""
	}
	client, err := b.open()
	if err != nil {
		return err
	}
	return advise(client.Publish(ctx, invitation.Addresses+" "+invitation.Secret))
}

func advise(err error) error {
	if errors.Is(err, pmi.ErrNotServed) {
		return fmt.Errorf("%w. It serves only the first job of a script: launch each by itself, or give all ranks %s", err, advice)
	}
	return err
}

func (b *pmiStore) Read(ctx context.Context) (control.Invitation, error) {
	client, err := b.open()
	if err != nil {
		return control.Invitation{}, err
	}
	text, err := client.Fetch(ctx)
	addresses, secret, _ := strings.Cut(text, " ")
	if err == nil && addresses == "" {
		err = ErrCalledOff
	}
	return control.Invitation{Addresses: addresses, Secret: cmp.Or(secret, b.secret)}, advise(err)
}

func (*pmiStore) Withdraw() {}

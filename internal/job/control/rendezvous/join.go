package rendezvous

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/reach"
	"github.com/commopt/commopt/internal/job/control/settings"
)

const longestPause = 250 * time.Millisecond

// turn is how long a rank that has given up gets to say so and exit, upon
// which most launchers end the others before they repeat it.
const turn = 500 * time.Millisecond

// patiently lets rank 0 give up first, then rank 1, and then the rest.
func (m *Member) patiently(job settings.Settings) (context.Context, context.CancelFunc) {
	patience := control.JoinPatience(job)
	return context.WithTimeoutCause(context.Background(), patience+turn*time.Duration(min(m.Rank, 2)), fmt.Errorf("some rank did not join the job within %v", patience))
}

// Host is for rank 0 of a job that is not led. It has the coordinator listen,
// and invites the others.
func (m *Member) Host(c *control.Coordinator, job settings.Settings) (server *control.Server, secret string, err error) {
	secret = cmp.Or(m.Secret, handshake.NewSecret())
	if server, err = c.Serve(cmp.Or(m.place, reach.Outward), secret); err != nil {
		return nil, "", err
	}
	ctx, cancel := m.patiently(job)
	defer cancel()
	m.posted = true
	if err := m.Store.Post(ctx, control.Invitation{Addresses: server.Address(), Secret: secret}); err != nil {
		server.Close()
		return nil, "", err
	}
	return server, secret, nil
}

// CallOff is for a rank 0 that cannot host the job. It spares the others their
// wait, where the store allows.
func (m *Member) CallOff(job settings.Settings) {
	if !m.early && !m.posted {
		ctx, cancel := m.patiently(job)
		defer cancel()
		_ = m.Store.Post(ctx, control.Invitation{}) // they give up by themselves
	}
}

// Join connects to the coordinator. At a rendezvous it keeps trying, since
// rank 0 may start last.
func (m *Member) Join(job settings.Settings) (line *control.Line[control.Order, control.Notice], secret string, err error) {
	ctx, cancel := m.patiently(job)
	defer cancel()
	_, isFixed := m.Store.(fixed)
	var earlier error
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, longestPause) {
		invitation, err := m.Store.Read(ctx)
		if err == nil {
			if line, err = control.Dial(ctx, invitation, m.Rank, job); err == nil {
				return line, invitation.Secret, nil
			}
		}
		if m.unnumbered {
			err = fmt.Errorf("%w; and since %s gives the job no id, all its ranks need the same arguments and working folder", err, m.Launcher)
		}
		if isFixed && m.early && errors.Is(err, handshake.ErrStranger) {
			return nil, "", fmt.Errorf("%w; jobs that run at the same time need addresses of their own in %s, or a folder", err, rendezvousVariable)
		}
		if !m.early || errors.Is(err, handshake.ErrVersion) {
			return nil, "", err
		}
		if ctx.Err() == nil || earlier == nil { // a try that was cut short says less
			earlier = err
		}
		select {
		case <-ctx.Done():
			return nil, "", fmt.Errorf("after %v: %w", control.JoinPatience(job), earlier)
		case <-time.After(pause):
		}
	}
}

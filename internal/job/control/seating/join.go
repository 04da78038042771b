package seating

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
func (s *Seat) patiently(job settings.Settings) (context.Context, context.CancelFunc) {
	patience := control.JoinPatience(job)
	return context.WithTimeoutCause(context.Background(), patience+turn*time.Duration(min(s.Rank, 2)), fmt.Errorf("some rank did not join the job within %v", patience))
}

// Host is for rank 0 of a job that is not led. It has the coordinator listen,
// and invites the others.
func (s *Seat) Host(c *control.Coordinator, job settings.Settings) (server *control.Server, secret string, err error) {
	secret = cmp.Or(s.Secret, handshake.NewSecret())
	if server, err = c.Serve(cmp.Or(s.place, reach.Outward), secret); err != nil {
		return nil, "", err
	}
	ctx, cancel := s.patiently(job)
	defer cancel()
	s.posted = true
	if err := s.Board.Post(ctx, control.Invitation{Addresses: server.Address(), Secret: secret}); err != nil {
		server.Close()
		return nil, "", err
	}
	return server, secret, nil
}

// CallOff is for a rank 0 that cannot host the job. It spares the others their
// wait, where the board allows.
func (s *Seat) CallOff(job settings.Settings) {
	if !s.early && !s.posted {
		ctx, cancel := s.patiently(job)
		defer cancel()
		_ = s.Board.Post(ctx, control.Invitation{}) // they give up by themselves
	}
}

// Join connects to the coordinator. At a rendezvous it keeps trying, since
// rank 0 may start last.
func (s *Seat) Join(job settings.Settings) (line *control.Line[control.Order, control.Notice], secret string, err error) {
	ctx, cancel := s.patiently(job)
	defer cancel()
	_, isFixed := s.Board.(fixed)
	var earlier error
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, longestPause) {
		invitation, err := s.Board.Read(ctx)
		if err == nil {
			if line, err = control.Dial(ctx, invitation, s.Rank, job); err == nil {
				return line, invitation.Secret, nil
			}
		}
		if s.unnumbered {
			err = fmt.Errorf("%w; and since %s gives the job no id, all its ranks need the same arguments and working folder", err, s.Launcher)
		}
		if isFixed && s.early && errors.Is(err, handshake.ErrStranger) {
			return nil, "", fmt.Errorf("%w; jobs that run at the same time need addresses of their own in %s, or a folder", err, rendezvousVariable)
		}
		if !s.early || errors.Is(err, handshake.ErrVersion) {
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

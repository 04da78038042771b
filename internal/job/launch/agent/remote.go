package agent

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/commopt/commopt/internal/job/launch/console"
	"github.com/commopt/commopt/internal/job/launch/procs"
	"github.com/commopt/commopt/internal/job/launch/ssh"
	"github.com/commopt/commopt/internal/job/launch/supervisor"
	"github.com/commopt/commopt/internal/job/warning"
)

const (
	// loginPatience leaves time to type a password.
	loginPatience = time.Minute

	// partingPatience bounds the silence of a host whose job has ended.
	partingPatience = 3 * time.Second
)

// A Dialer puts agents on hosts, each with the program at hand.
type Dialer struct {
	shell    ssh.Dialer
	offer    offer
	patience time.Duration
}

// NewDialer takes the remote shell's command, and how long a host may be silent.
// This process's own binary is the agent, so it must call Serve when told to.
func NewDialer(shell, binary string, patience time.Duration) (*Dialer, error) {
	d := &Dialer{patience: patience, shell: ssh.Dialer{
		Command: shell, Args: []string{Command, banner, patience.String()}, Banner: banner,
		Patience: max(patience, loginPatience),
	}}
	self, err := os.Executable()
	if err == nil {
		d.shell.Program, err = ssh.Describe(self)
	}
	if err == nil {
		d.offer.Program, err = ssh.Describe(binary)
	}
	if err == nil {
		d.offer.Dir, err = os.Getwd()
	}
	return d, err
}

// A remote is the launcher's end of an agent.
type remote struct {
	*session
	conn    *ssh.Conn
	hearing sync.WaitGroup
}

// Dial returns once host is ready to Start.
func (d *Dialer) Dial(ctx context.Context, host string, errors *console.Outlet) (supervisor.Host, error) {
	conn, err := d.shell.Dial(ctx, host, errors)
	if err != nil {
		return nil, err
	}
	s, err := newSession(conn, d.patience, yamux.Client, (*yamux.Session).Open)
	if err != nil {
		conn.Close()
		return nil, err
	}
	r := &remote{session: s, conn: conn}
	defer context.AfterFunc(ctx, func() { _ = s.Close() })()
	if err := r.install(d.offer); err != nil {
		_ = r.Dismiss() // there is a better error
		return nil, err
	}
	return r, nil
}

func (r *remote) install(o offer) error {
	_ = r.encoder.Encode(o) // hear tells of a broken session
	reply, err := r.hear()
	if err != nil {
		return err
	}
	if reply.WantsCopy {
		go func() {
			defer r.program.Close()
			_ = o.Program.CopyTo(r.program) // the agent tells of a short one
		}()
	}
	_, err = r.hear()
	return err
}

func (r *remote) hear() (said report, err error) {
	if r.decoder.Decode(&said) != nil {
		return said, r.loss()
	}
	if said.Error != "" {
		return said, errors.New(said.Error)
	}
	return said, nil
}

// Start has the agent start its processes.
func (r *remote) Start(_ context.Context, work procs.Work, streams procs.Streams, on supervisor.Events) error {
	go r.admit(on.Joined)
	_ = r.encoder.Encode(work)
	if work.First != 0 {
		streams.Input = nil
	}
	console.Feed(r.input, streams.Input)
	r.hearing.Go(func() { streams.Output.Receive(r.output) })
	r.hearing.Go(func() { streams.Errors.Receive(r.errors) })
	r.hearing.Go(func() {
		for {
			switch said, err := r.hear(); {
			case err != nil:
				on.Lost(err)
				return
			case said.Started:
				on.Started()
			case said.Exit != nil:
				on.Exited(*said.Exit)
			}
		}
	})
	return nil
}

// Warn has the agent signal its ranks.
func (r *remote) Warn(s warning.Signal) {
	go func() { _ = r.encoder.Encode(s) }() // the host may be cut off
}

// Dismiss has the ranks that are left killed, and waits for their output.
func (r *remote) Dismiss() (err error) {
	if !r.IsClosed() {
		r.patience.Store(min(r.patience.Load(), int64(partingPatience)))
	}
	_ = r.orders.Close()
	if r.hearing.Wait(); r.IsClosed() {
		err = r.loss()
	}
	_ = r.Close()
	if r.silent.Load() {
		r.conn.Abandon()
	}
	r.conn.Close()
	return err
}

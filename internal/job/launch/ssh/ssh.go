// Package ssh owns the way to another host: it runs the user's remote shell,
// and has that start a copy of this very program, as an agent.
//
// The remote command is only /bin/sh, so the login shell, whichever it is, has
// nothing to misread. All else goes by standard input:
//
//	to the host          from the host
//	a script
//	                     copyMark, unless the host has this program
//	this program
//	                     the agent's banner, and from then on its protocol
package ssh

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/commopt/commopt/internal/job/launch/console"
	"github.com/commopt/commopt/internal/job/launch/subprocess"
)

// DefaultCommand asks for no terminal, which would garble the bytes.
const DefaultCommand = "ssh -T"

// exitGrace is how long the remote shell gets to tidy up and exit.
const exitGrace = 2 * time.Second

// A Dialer starts agents.
type Dialer struct {
	Command  string        // a shell command, to which a host and /bin/sh are added
	Program  File          // the agent
	Args     []string      // its arguments
	Banner   string        // the line with which it starts
	Patience time.Duration // for a host that makes no progress
}

// A Conn is the standard input and output of an agent.
type Conn struct {
	io.Reader
	io.Writer
	from, to *os.File
	shell    *exec.Cmd
	exited   <-chan struct{}
	errors   *console.Relay
}

// Dial starts an agent on host, and passes on what the remote shell prints to stderr.
func (d *Dialer) Dial(ctx context.Context, host string, stderr *console.Outlet) (*Conn, error) {
	c, err := d.startShell(host, stderr)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(d.Patience, func() { cancel(fmt.Errorf("no answer for %v", d.Patience)) })
	defer stalled.Stop()
	done := make(chan error, 1)
	go func() { done <- d.bootstrap(c, func() { stalled.Reset(d.Patience) }) }()
	select {
	case err = <-done:
		if err == nil {
			return c, nil
		}
		if c.Close(); errors.Is(err, errHungUp) {
			err = fmt.Errorf("`%s` ended with %v", d.Command, c.shell.ProcessState)
		}
		return nil, err
	case <-ctx.Done():
		c.Abandon()
		c.Close()
		return nil, context.Cause(ctx)
	}
}

func (d *Dialer) startShell(host string, stderr *console.Outlet) (_ *Conn, err error) {
	c := &Conn{shell: shellCommand(d.Command, host, "/bin/sh")}
	var input, output, errors *os.File // the shell's ends
	defer func() {
		_, _, _ = input.Close(), output.Close(), errors.Close()
		if err != nil {
			_, _ = c.from.Close(), c.to.Close()
		}
	}()
	if input, c.to, err = os.Pipe(); err != nil {
		return nil, err
	}
	if c.from, output, err = os.Pipe(); err != nil {
		return nil, err
	}
	if c.errors, errors, err = stderr.Relay(); err != nil {
		return nil, err
	}
	c.shell.Stdin, c.shell.Stdout, c.shell.Stderr = input, output, errors
	c.exited, err = subprocess.Start(c.shell)
	return c, err
}

var errHungUp = errors.New("the remote shell hung up")

func (d *Dialer) bootstrap(c *Conn, progress func()) error {
	lines := bufio.NewReader(c.from)
	c.Reader, c.Writer = lines, c.to
	if _, err := io.WriteString(c, script(d.Program, d.Args)); err != nil {
		return errHungUp
	}
	for {
		// Whatever else comes is from the user's start-up files.
		text, err := lines.ReadSlice('\n')
		switch line := strings.TrimSpace(string(text)); {
		case err != nil && err != bufio.ErrBufferFull:
			return errHungUp
		case strings.HasSuffix(line, d.Banner):
			return nil
		case strings.HasSuffix(line, copyMark):
			progress()
			if err := d.Program.CopyTo(progressWriter{c, progress}); err != nil {
				return err
			}
		}
	}
}

type progressWriter struct {
	to       io.Writer
	progress func()
}

func (w progressWriter) Write(p []byte) (int, error) {
	defer w.progress()
	length, err := w.to.Write(p)
	if err != nil {
		err = errHungUp
	}
	return length, err
}

// Abandon kills the remote shell's local end, for a host that does not answer.
func (c *Conn) Abandon() { _ = c.shell.Process.Kill() }

// Close ends the agent's input, and waits for the remote shell to exit.
func (c *Conn) Close() {
	_ = c.to.Close()
	select {
	case <-c.exited:
	case <-time.After(exitGrace):
		c.Abandon()
		<-c.exited
	}
	_ = c.from.Close()
	c.errors.Finish()
}

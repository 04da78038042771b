package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/commopt/commopt/internal/job/control/reach"
	"github.com/commopt/commopt/internal/job/launch/console"
	"github.com/commopt/commopt/internal/job/launch/procs"
	"github.com/commopt/commopt/internal/job/launch/ssh"
	"github.com/commopt/commopt/internal/job/reaper"
	"github.com/commopt/commopt/internal/job/warning"
)

// Serve is the agent: it obeys the launcher at the other end of standard input
// and output, and leaves nothing behind when that goes. It takes the arguments
// that follow Command, and returns an exit status.
func Serve(args []string) (status int) {
	var patience time.Duration
	if len(args) == 2 && args[0] == banner {
		patience, _ = time.ParseDuration(args[1])
	}
	if patience <= 0 {
		fmt.Fprintln(os.Stderr, "commopt: an agent serves `commopt run -hosts` of its own version, and nothing else")
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP, syscall.SIGINT)
	defer stop()
	terms := make(chan os.Signal, 1)
	signal.Notify(terms, syscall.SIGTERM)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a write to a launcher that has gone is only to fail
	fmt.Println(banner)
	s, err := newSession(standardStreams{os.Stdin, os.Stdout}, patience, yamux.Server, (*yamux.Session).Accept)
	if err != nil {
		return 1
	}
	context.AfterFunc(ctx, func() { _ = s.Close() })
	a := &agent{session: s}
	go a.heed(terms)
	if err := a.serve(); err != nil {
		a.say(report{Error: err.Error()})
	}
	_, _, _ = s.output.Close(), s.errors.Close(), s.orders.Close()
	<-s.CloseChan()
	return 0
}

type standardStreams struct {
	io.Reader
	io.Writer
}

type agent struct {
	*session
	saying sync.Mutex
	group  atomic.Pointer[procs.Group] // once it has started
}

// heed leaves SIGTERM to the ranks, if there are any. A scheduler sends it to
// every process of a job, and they need their agent while they save their work.
func (a *agent) heed(terms <-chan os.Signal) {
	for range terms {
		if !a.warn(warning.Terminate) {
			_ = a.Close()
		}
	}
}

func (a *agent) warn(s warning.Signal) (heard bool) {
	c := a.group.Load()
	if c != nil {
		c.Warn(s)
	}
	return c != nil
}

// say leaves a broken session for a read to find.
func (a *agent) say(r report) {
	a.saying.Lock()
	defer a.saying.Unlock()
	_ = a.encoder.Encode(r)
}

func (a *agent) serve() error {
	var o offer
	if err := a.decoder.Decode(&o); err != nil {
		return err
	}
	binary, wantsCopy := o.Program.Path, !isHere(o.Program)
	if a.say(report{WantsCopy: wantsCopy}); wantsCopy {
		dir, remove, err := reaper.TempDir("commopt-run-")
		if err != nil {
			return err
		}
		defer remove()
		binary = filepath.Join(dir, filepath.Base(binary))
		if err := a.receive(binary, o.Program); err != nil {
			return fmt.Errorf("copying the program: %w", err)
		}
	}
	if os.Chdir(o.Dir) == nil { // if not, the ranks start where ssh does
		_ = os.Setenv("PWD", o.Dir)
	}
	a.say(report{})

	var work procs.Work
	if err := a.decoder.Decode(&work); err != nil {
		return err
	}
	work.Binary = binary
	return a.run(work)
}

func isHere(program ssh.File) bool {
	info, err := os.Stat(program.Path)
	if err != nil || !info.Mode().IsRegular() || info.Size() != program.Size || !isTrusted(info) {
		return false
	}
	here, err := ssh.Describe(program.Path)
	return err == nil && here == program
}

func (a *agent) receive(path string, program ssh.File) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, a.program, program.Size)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if copied, err := ssh.Describe(path); err != nil || copied.Digest != program.Digest {
		return fmt.Errorf("%s changed meanwhile", program.Path)
	}
	return nil
}

func (a *agent) run(work procs.Work) error {
	tunnel := a.openTunnel(work.Coordinator.Secret)
	defer tunnel.Close()
	var err error
	if work.Coordinator.Addresses, err = tunnel.Listen(reach.Loopback); err != nil {
		return err
	}

	// The launcher closes orders when it has had enough, even of ranks that are still to start.
	ctx, dismissed := context.WithCancel(context.Background())
	go func() {
		defer dismissed()
		for s := warning.Signal(""); a.decoder.Decode(&s) == nil; {
			a.warn(s)
		}
	}()
	// Each has a lock of its own, so that output which nobody reads does not hold up errors.
	output, errors := console.Forward(a.output), console.Forward(a.errors)
	c, err := procs.Start(ctx, work, procs.Streams{Input: a.input, Output: output, Errors: errors}, func(e procs.Exit) { a.say(report{Exit: &e}) })
	if err != nil {
		return err
	}
	a.group.Store(c)
	a.say(report{Started: true})
	<-ctx.Done()
	c.Dismiss()
	return nil
}

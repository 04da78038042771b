// Package lsp is the proxy that "commopt lsp" puts between an editor and gopls.
//
// Every message is passed on at once, and most as they are. The proxy keeps a
// copy of the open files, and after a pause in typing has package survey check
// and plan them. What it has learned so far it adds to gopls's diagnostics and to
// gopls's answers about code actions, inlay hints and hovers; when it learns
// more, it publishes again or asks the editor to ask again. Nothing that gopls
// has to say ever waits for a survey.
package lsp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/commopt/commopt/internal/command/lsp/protocol"
	"github.com/commopt/commopt/internal/command/lsp/survey"
)

// A Proxy is one editor's language server.
type Proxy struct {
	Gopls      []string // the command that serves on its standard input and output
	Surveyor   []string // a command that calls survey.Child
	CheckFlags []string

	In       io.Reader
	Out, Log io.Writer
}

// grace is how long gopls has to exit, and the editor to read the last messages.
const grace = 2 * time.Second

// Serve returns once the editor, gopls or ctx has ended, and leaves no process
// behind. If gopls failed, the error wraps an *exec.ExitError.
func (p Proxy) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	gopls := exec.CommandContext(ctx, p.Gopls[0], p.Gopls[1:]...)
	goplsIn, err := gopls.StdinPipe()
	if err != nil {
		return err
	}
	goplsOut, pipe := io.Pipe()
	gopls.Stdout, gopls.Stderr = pipe, p.Log
	toGopls, toEditor := newOutbox(goplsIn), newOutbox(p.Out)
	defer toEditor.flush(grace)
	defer toGopls.flush(0)
	// gopls exits at the end of its input, and is killed only if it hangs.
	gopls.Cancel, gopls.WaitDelay = func() error { toGopls.flush(grace); return goplsIn.Close() }, grace
	if err := gopls.Start(); err != nil {
		return err
	}

	s := newSession(ctx, toEditor.send, toGopls.send, func(ctx context.Context, job survey.Job, deliver func(survey.Report)) error {
		job.CheckFlags = p.CheckFlags
		return survey.Run(ctx, p.Surveyor, job, deliver)
	})
	s.watchEditor = func(pid int) { go whenGone(ctx, pid, func() { stop(io.EOF) }) }
	go func() { stop(pump(p.In, "the editor", s.fromEditor)) }()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		if err := pump(goplsOut, "gopls", s.fromGopls); err != io.EOF {
			stop(err)
			_, _ = io.Copy(io.Discard, goplsOut)
		}
	}()

	_ = gopls.Wait() // its state says more
	pipe.Close()
	<-drained
	asked := s.close()
	switch err = context.Cause(ctx); {
	case err != nil && err != io.EOF && !errors.Is(err, context.Canceled):
	case gopls.ProcessState.Success() || err != nil && !asked:
		return nil
	case asked: // the protocol wants status 1 from an exit without a shutdown
		return fmt.Errorf("gopls: %w", &exec.ExitError{ProcessState: gopls.ProcessState})
	default:
		// The editor restarts a server that ends, and tells the new one of its files.
		err = fmt.Errorf("gopls ended unexpectedly: %w", &exec.ExitError{ProcessState: gopls.ProcessState})
	}
	toEditor.send(message("window/showMessage", protocol.SeverityError, err.Error()))
	return err
}

// pump returns io.EOF if the stream ends between messages.
func pump(stream io.Reader, name string, handle func(body []byte)) error {
	for r := bufio.NewReaderSize(stream, 64<<10); ; {
		body, err := protocol.ReadFrame(r)
		if err == io.EOF {
			return err
		} else if err != nil {
			return fmt.Errorf("reading from %s: %w", name, err)
		}
		handle(body)
	}
}

// Refuse answers an editor's first request with why there is no server, since
// editors show that, and hide what a server prints.
func Refuse(ctx context.Context, in io.Reader, out io.Writer, why error) {
	first := make(chan []byte, 1)
	go func() {
		body, _ := protocol.ReadFrame(bufio.NewReader(in))
		first <- body
	}()
	select {
	case body := <-first:
		if m, bad := protocol.Decode(body); bad == nil && m.Key() != "" {
			_ = protocol.WriteFrame(out, message("window/showMessage", protocol.SeverityError, why.Error()))
			_ = protocol.WriteFrame(out, failure(m.ID, protocol.RequestFailed, why.Error()))
		}
	case <-time.After(grace): // it is no editor
	case <-ctx.Done():
	}
}

// Package console owns a job's standard streams: it merges the output of many
// writers so that no line mixes two of them, and feeds rank 0 its input.
//
// A line that is not finished within a moment may be a prompt or show progress, so it
// is passed on as far as it goes. If another writer then has a line:
//
//   - Progress, which is a line with a carriage return, makes way at once.
//   - On a terminal, so does a prompt.
//   - In a pipe, the other line waits for the prompt's end, but only for some seconds.
//   - A file gets no prompts, since nobody answers them there.
//
// A line that has made way is written again from its start when it goes on.
package console

import (
	"io"
	"os"
	"sync"
)

// An Outlet is the launcher's standard output or error, or an agent's way to one.
type Outlet struct {
	*pair
	to      io.Writer
	screen  *screen
	forward *forwarder // in place of the others, in an agent
}

// A pair is what both outlets share, since they may be one writer.
type pair struct {
	mu     sync.Mutex
	err    error         // of the first write that failed
	broken chan struct{} // closed once err is set
}

// NewOutlets returns the outlets to two writers, which may be the same.
func NewOutlets(stdout, stderr io.Writer) (output, errors *Outlet) {
	both := &pair{broken: make(chan struct{})}
	output = &Outlet{pair: both, to: stdout, screen: newScreen(stdout)}
	errors = &Outlet{pair: both, to: stderr, screen: newScreen(stderr)}
	if stdout == stderr || os.SameFile(infoOf(stdout), infoOf(stderr)) {
		errors.screen = output.screen
	}
	return output, errors
}

// infoOf returns nil unless w is an open file.
func infoOf(w io.Writer) os.FileInfo {
	file, _ := w.(*os.File)
	info, _ := file.Stat()
	return info
}

// Broken is closed once a write to either outlet has failed.
func (o *Outlet) Broken() <-chan struct{} { return o.broken }

// Err returns nil until Broken is closed.
func (o *Outlet) Err() error {
	select {
	case <-o.broken:
		return o.err
	default:
		return nil
	}
}

// NewVoice returns a writer that shares no line with the others. Closing it passes on a last
// line that has no end. It takes all even if the outlet breaks, so that no rank's death hides that cause.
func (o *Outlet) NewVoice() io.WriteCloser {
	if o.forward != nil {
		return o.forward.newVoice()
	}
	return &voice{outlet: o}
}

// write needs the lock.
func (o *Outlet) write(text []byte) {
	if _, err := o.to.Write(text); err != nil && o.err == nil {
		o.err = err
		close(o.broken)
	}
}

// answered notes that the echo of a typed line has ended the one on a terminal.
func (o *Outlet) answered() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if s := o.screen; s.kind == terminal && s.open != nil {
		v := s.open
		v.line, v.shown, v.seen, s.open = v.line[v.shown:], 0, false, nil
	}
}

// Package console owns a job's standard streams: it merges the output of many
// writers in whole lines, and feeds rank 0 its input.
package console

import (
	"bytes"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// longestLine bounds what is held back for want of a newline.
	longestLine = 64 << 20

	// A child that has left its process group can keep an exited rank's pipe
	// open. Reads of that wait for outputGrace in all, and end after
	// lastOutput bytes, which is more than the rank can have left in it.
	outputGrace = time.Second
	lastOutput  = 4 << 20
)

// An Outlet is the launcher's standard output or error.
type Outlet struct {
	*pair
	to       io.Writer
	openLine *voice // who wrote last, if that did not end a line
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
	return &Outlet{pair: both, to: stdout}, &Outlet{pair: both, to: stderr}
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

// A voice is one of an outlet's writers. No line mixes two voices.
type voice struct{ outlet *Outlet }

// NewVoice returns a writer that shares no line with the others.
func (o *Outlet) NewVoice() io.Writer { return &voice{o} }

func (v *voice) Write(p []byte) (_ int, err error) {
	o := v.outlet
	o.mu.Lock()
	defer o.mu.Unlock()
	defer func() {
		if err != nil && o.err == nil {
			o.err = err
			close(o.broken)
		}
	}()
	if o.openLine != nil && o.openLine != v {
		if _, err := io.WriteString(o.to, "\n"); err != nil {
			return 0, err
		}
	}
	if o.openLine = v; bytes.HasSuffix(p, []byte("\n")) {
		o.openLine = nil
	}
	return o.to.Write(p)
}

// A Relay passes on one output stream of a process, in whole lines.
type Relay struct {
	from    *os.File
	closing atomic.Bool
	done    chan struct{}

	// Since closing.
	waited time.Duration
	read   int
}

// Relay returns a pipe's end for a child to write to. The caller closes that
// once the child has it.
func (o *Outlet) Relay() (r *Relay, childEnd *os.File, err error) {
	from, childEnd, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	r = &Relay{from: from, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		defer func() { _ = from.Close() }()
		o.CopyLines(r)
	}()
	return r, childEnd, nil
}

func (r *Relay) Read(p []byte) (int, error) {
	if !r.closing.Load() {
		return r.from.Read(p)
	}
	if r.read >= lastOutput {
		return 0, io.EOF
	}
	began := time.Now()
	_ = r.from.SetReadDeadline(began.Add(outputGrace - r.waited))
	length, err := r.from.Read(p)
	r.waited, r.read = r.waited+time.Since(began), r.read+length
	return length, err
}

// Finish waits for the last output of a process that has exited.
func (r *Relay) Finish() {
	r.closing.Store(true)
	_ = r.from.SetReadDeadline(time.Now().Add(outputGrace))
	<-r.done
}

// CopyLines writes only at the ends of lines, and at the end of the input. It
// reads on if the outlet breaks, so that no rank's death hides that cause.
func (o *Outlet) CopyLines(from io.Reader) {
	to := o.NewVoice()
	var pending []byte
	chunk := make([]byte, 32<<10)
	for {
		length, readErr := from.Read(chunk)
		whole := 0
		if newline := bytes.LastIndexByte(chunk[:length], '\n'); newline >= 0 {
			whole = len(pending) + newline + 1
		}
		if pending = append(pending, chunk[:length]...); readErr != nil || len(pending) >= longestLine {
			whole = len(pending)
		}
		if whole > 0 {
			_, _ = to.Write(pending[:whole])
			pending = append(pending[:0], pending[whole:]...)
		}
		if readErr != nil {
			return
		}
	}
}

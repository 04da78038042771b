package console

import (
	"io"
	"os"
	"sync/atomic"
	"time"
)

// A child that has left its process group can keep an exited rank's pipe
// open. Reads of that wait for outputGrace in all, and end after
// lastOutput bytes, which is more than the rank can have left in it.
const (
	outputGrace = time.Second
	lastOutput  = 4 << 20
)

// A Relay passes on one output stream of a process.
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
		to := o.NewVoice()
		defer to.Close()
		_, _ = io.Copy(to, r)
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

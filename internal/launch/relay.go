package launch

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

	// outputGrace is how long an exited rank's pipe may stay silent and open,
	// which takes a child that has left its process group.
	outputGrace = time.Second
)

// An outlet is the launcher's standard output or error.
type outlet struct {
	mu       *sync.Mutex // shared by both, which may be one writer
	to       io.Writer
	openLine *voice // who wrote last, if that did not end a line
}

// A voice is one of an outlet's writers. No line mixes two voices.
type voice struct{ outlet *outlet }

func (o *outlet) newVoice() io.Writer { return &voice{o} }

func (v *voice) Write(p []byte) (int, error) {
	o := v.outlet
	o.mu.Lock()
	defer o.mu.Unlock()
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

// A relay passes on one output stream of a rank, in whole lines.
type relay struct {
	from    *os.File
	closing atomic.Bool
	done    chan struct{}
}

func startRelay(from *os.File, to io.Writer) *relay {
	r := &relay{from: from, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		// If the output is gone, as after `| head`, the rank finds out on its next write.
		defer func() { _ = from.Close() }()
		copyLines(to, r)
	}()
	return r
}

func (r *relay) Read(p []byte) (int, error) {
	if r.closing.Load() {
		_ = r.from.SetReadDeadline(time.Now().Add(outputGrace))
	}
	return r.from.Read(p)
}

// finish waits for the last output of a rank that has exited.
func (r *relay) finish() {
	r.closing.Store(true)
	_ = r.from.SetReadDeadline(time.Now().Add(outputGrace))
	<-r.done
}

// copyLines writes only at the ends of lines, and at the end of the input.
func copyLines(to io.Writer, from io.Reader) {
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
			if _, err := to.Write(pending[:whole]); err != nil {
				return
			}
			pending = append(pending[:0], pending[whole:]...)
		}
		if readErr != nil {
			return
		}
	}
}

package lsp

import (
	"io"
	"sync"
	"time"

	"github.com/commopt/commopt/internal/command/lsp/protocol"
)

// An outbox writes messages in order, and never blocks their sender. Otherwise an
// editor that writes without reading could stall both directions for good.
type outbox struct {
	mu     sync.Mutex
	wake   sync.Cond
	queue  [][]byte
	closed bool
	done   chan struct{}
}

func newOutbox(w io.Writer) *outbox {
	o := &outbox{done: make(chan struct{})}
	o.wake.L = &o.mu
	go func() {
		defer close(o.done)
		for batch := o.take(); batch != nil; batch = o.take() {
			for _, body := range batch {
				if protocol.WriteFrame(w, body) != nil {
					w = io.Discard // the reader is gone, which its own stream or exit will show
				}
			}
		}
	}()
	return o
}

func (o *outbox) send(body []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed {
		o.queue = append(o.queue, body)
		o.wake.Signal()
	}
}

func (o *outbox) take() (batch [][]byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.queue == nil && !o.closed {
		o.wake.Wait()
	}
	batch, o.queue = o.queue, nil
	return batch
}

// flush takes no more messages, and waits until the rest are written.
func (o *outbox) flush(patience time.Duration) {
	o.mu.Lock()
	o.closed = true
	o.wake.Signal()
	o.mu.Unlock()
	select {
	case <-o.done:
	case <-time.After(patience):
	}
}

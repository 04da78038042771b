package node

import (
	"sync/atomic"

	"github.com/commopt/commopt/runtime/internal/interval"
	"github.com/commopt/commopt/runtime/internal/match"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// A role says what an operation does, and who ends it. The sends come first.
type role uint8

const (
	sending   role = iota // lends the caller's memory
	posting               // sends a buffer that it owns; nobody waits for it
	buffering             // the same, within the attached room
	receiving             // into the caller's memory
	sizing                // receives into a buffer of the message's size
	serving               // the same, for the handler
)

// An operation is a send or a receive that is under way. Operations are reused.
type operation struct {
	node        *Node
	completions atomic.Uint64 // only grows, so a stale Request still reads as done
	collections uint64
	entry       match.Receive[*operation]
	waiter      *waiter
	next        *operation // in a fifo
	loan        interval.Entry[*operation]
	lentIn      *interval.Set[*operation] // nil unless loan is in one

	role     role
	mode     Mode
	notice   int            // if not 0, the tag that the handler is called with when it is complete
	offer    uint32         // a send's ID
	shared   bool           // its receiver is fetching part of it
	envelope match.Envelope // a send's Source is its destination
	elements wire.Type
	data     []byte
	result   Result
}

// A Result describes a finished receive.
type Result struct {
	Source, Tag int
	Size        int     // the bytes received
	Buffer      *Buffer // holds them, if the receive sized its own
	Err         error
}

// A Request is a handle on a send or a receive. The zero value is complete.
// It must not be copied once it has been waited for.
type Request struct {
	operation *operation
	use       uint64 // which of the operation's uses this is
	pars      bool   // its context is one of par's
	Result    Result // valid once Wait has returned nil or Collect has returned
}

func (n *Node) newOperation(r role, envelope match.Envelope) *operation {
	op := n.spareOperations.get()
	if op.node == nil { // written once, since stale requests read it without the lock
		op.node, op.entry.Value, op.loan.Value = n, op, op
	}
	op.role, op.envelope = r, envelope
	return op
}

func (op *operation) request() Request { return Request{operation: op, use: op.collections} }

func (op *operation) isComplete() bool { return op.completions.Load() > op.collections }

// complete ends an operation and wakes whoever may be waiting for it.
func (n *Node) complete(op *operation) {
	op.completions.Add(1)
	if op.role < receiving {
		n.par.end(op.envelope.Context)
		n.endLoan(op)
	}
	if op.role == serving {
		n.queueForHandler(op)
		return
	}
	if op.notice != 0 {
		n.queueNotice(op.notice)
		op.notice = 0
	}
	if op.waiter != nil {
		op.waiter.wake()
		op.waiter = nil
	}
	n.wakeWatchers()
}

func (n *Node) recycle(op *operation) {
	n.endLoan(op)
	op.collections++
	op.data, op.result = nil, Result{}
	n.spareOperations.put(op)
}

// Succeeded reports whether the request ended well in the call that started it.
func (r *Request) Succeeded() bool { return r.operation == nil && r.Result.Err == nil }

// Done reports whether the request has completed. It moves nothing.
func (r *Request) Done() bool {
	return r.operation == nil || r.operation.completions.Load() > r.use
}

// Collect sets the Result of a request that is Done. It may be called again.
func (r *Request) Collect() {
	op := r.operation
	if op == nil {
		return
	}
	n := op.node
	n.mu.Lock()
	if op.collections == r.use {
		r.Result = op.result
		n.recycle(op)
	}
	n.mu.Unlock()
}

// A fifo is a queue of operations.
type fifo struct{ head, tail *operation }

func (q *fifo) push(op *operation) {
	if q.head == nil {
		q.head = op
	} else {
		q.tail.next = op
	}
	q.tail = op
}

func (q *fifo) pop() *operation {
	op := q.head
	q.head, op.next = op.next, nil
	return op
}

// Package comm passes messages between the ranks of a job, by the rules of MPI, in pure Go. It is
// the layer under package par, and a library in its own right.
//
//	comm.Main(func(c *comm.Comm) error {
//		right, left := (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
//		in := make([]int, 1)
//		_, err := comm.Sendrecv(c, []int{c.Rank()}, right, 0, in, left, 0)
//		return err
//	})
//
// # Messages
//
// A message is a slice of any type without pointers, and may be longer than 4 GiB. It is matched
// with a receive by its envelope alone: communicator, source and tag. If two messages from one
// sender fit a receive, it takes the earlier, and if two posted receives fit a message, the earlier
// takes it. Nothing else is ordered. Matching takes the same time however many are waiting.
//
// The buffers of a call may overlap each other, and those of pending sends: what is sent is what
// the buffer held when its call began. Only a call whose buffers overlap pays for a copy.
//
// Messages move while the program computes, and calls are safe from several goroutines.
//
// # Collectives
//
// All ranks of a communicator make the same collective calls in the same order, from one goroutine
// at a time. Their messages never match the program's receives. A wrong length, count or type is an
// error, and so is a collective's message that is left when the job ends. The calls that end in v
// take a count for each rank, and their blocks lie end to end in rank order.
//
// On N ranks a collective takes log N steps, except as [Allreduce] and [Alltoall] say.
//
// # Failures
//
// An error or a panic from any rank's body ends the job. The first failure is reported once, with
// its rank, and from then on every call on every rank returns it. Errors name the call, its file
// and its line, and number the ranks as the whole job does.
//
// No call has a timeout. When no rank can proceed, the job ends with a report of where each one
// waits. docs/reference/messages.md has the rules for that, and for buffering.
package comm

import (
	"fmt"
	"sync/atomic"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/runtime/internal/bridge"
	"github.com/commopt/commopt/runtime/internal/job"
	"github.com/commopt/commopt/runtime/internal/node"
)

// The wildcards of a receive or a probe.
const AnySource, AnyTag = node.Any, node.Any

// MaxTag is the largest tag. The smallest is 0.
const MaxTag = 1<<31 - 1

// Calls wrap these errors with the details; test for them with errors.Is.
var (
	// ErrTruncated means that a message was longer than its receive's buffer,
	// which holds its beginning.
	ErrTruncated = node.ErrTruncated
	// ErrType means that an element type has pointers, or is not the message's.
	ErrType = node.ErrType
	// ErrBufferFull means that a Bsend does not fit in the attached room.
	ErrBufferFull = node.ErrBufferFull
	// ErrNotReady ends a job in which an Rsend found no receive posted.
	ErrNotReady = node.ErrNotReady
	// ErrOverlap ends a job in which a call is given memory that belongs to an
	// Irecv whose end Wait or Test has yet to report.
	ErrOverlap = node.ErrOverlap
	// ErrDeadlock ends a job in which no rank can proceed. Run returns it.
	ErrDeadlock = control.ErrDeadlock
	// ErrTimeout ends a job that overstays WithTimeout. Run returns it.
	ErrTimeout = control.ErrTimeout
)

// A Comm is a group of ranks with a private space of tags.
//
// It holds nothing that needs freeing. A rank can make 1<<40 - 1 of them, and one more ends the
// job.
type Comm struct {
	node        *node.Node
	context     node.Context
	rank, size  int
	group       *group        // nil if the ranks are the job's
	collectives atomic.Uint32 // counts the calls, to keep their messages apart
	library     *Comm         // of the world communicator: see bridge.Library
}

func init() {
	bridge.World = func(n *node.Node) any { return world(n) }
	bridge.Library = func(world any) any { return world.(*Comm).library }
}

func world(n *node.Node) *Comm {
	library := &Comm{node: n, context: node.Library, rank: n.Rank(), size: n.Size()}
	return &Comm{node: n, rank: n.Rank(), size: n.Size(), library: library}
}

// Main runs body as this process's rank of the launcher's job. A program that
// is started alone is one rank or, with COMMOPT_N, that many processes.
// It returns when every rank's body has returned nil. Otherwise the first
// failure is printed and the program exits with a status other than 0.
func Main(body func(c *Comm) error) {
	job.Main(func(n *node.Node) error { return body(world(n)) })
}

// Run runs body on each of a job's ranks, all in this process, and returns the
// first failure: an error or a panic from a body, or a deadlock. It then waits
// up to two seconds for the other bodies, whose calls return errors.
//
// A transfer that the failure cuts short may use its buffer until then. Run reads the COMMOPT_*
// variables, and an option overrides its variable.
//
// A goroutine that starts the caller of Run and then receives from a channel, as a test with a time
// limit does, is taken to be waiting for the job. It does not prevent the report of a deadlock, so
// it must not call comm for a rank.
func Run(ranks int, body func(c *Comm) error, opts ...Option) error {
	return job.Run(ranks, func(n *node.Node) error { return body(world(n)) }, opts...)
}

// Rank returns the caller's place in c, from 0 to Size()-1.
func (c *Comm) Rank() int { return c.rank }

// Size returns the number of ranks in c.
func (c *Comm) Size() int { return c.size }

// Attach sets the room, in bytes, that the messages of Bsend may take until
// they are received. The room is the rank's: all its communicators share it.
func (c *Comm) Attach(bytes int) { c.node.Attach(bytes) }

// Unexpected returns the depth of the rank's queue of messages that have come
// before their receives, on all communicators, and the bytes of theirs that it
// holds. A rendezvous counts as a message, but its bytes are still the sender's.
func (c *Comm) Unexpected() (messages, bytes int) { return c.node.Unexpected() }

// destination checks a send's envelope and returns the job's rank for to.
func (c *Comm) destination(to, tag int) (int, error) {
	if uint(to) >= uint(c.size) || uint(tag) > MaxTag {
		return 0, c.envelopeError(to, tag, false)
	}
	return c.group.jobRank(to), nil
}

// source does the same for a receive, which may have wildcards.
func (c *Comm) source(from, tag int) (int, error) {
	if from < AnySource || from >= c.size || tag < AnyTag || tag > MaxTag {
		return 0, c.envelopeError(from, tag, true)
	}
	if from == AnySource {
		return from, nil
	}
	return c.group.jobRank(from), nil
}

func (c *Comm) envelopeError(rank, tag int, wildcards bool) error {
	if uint(rank) >= uint(c.size) && (!wildcards || rank != AnySource) {
		return located(fmt.Errorf("rank %d is out of range: the communicator has ranks 0 to %d", rank, c.size-1))
	}
	return located(fmt.Errorf("tag %d is out of range: tags go from 0 to %d", tag, MaxTag))
}

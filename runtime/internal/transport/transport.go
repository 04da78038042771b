// Package transport owns the contract between a rank's protocol and whatever
// carries its frames. The carriers are in the packages below it.
package transport

import "github.com/commopt/commopt/runtime/internal/wire"

// A Transport carries one rank's frames. It delivers the envelopes (Eager and
// Offer frames) from one rank to another in an order that matching cannot tell
// from the order of sending, and it moves frames whether or not it is polled.
type Transport interface {
	// Send starts a frame towards f.To and never blocks. The payload of a
	// Data frame may have any length, and may arrive in several frames.
	Send(f wire.Frame)

	// Poll moves what can move at once, and reports whether anything did.
	// While it is being called the transport need not watch for arrivals,
	// which spares the cost of a wake-up per message.
	Poll() bool

	// Rest says that polling has stopped while someone still waits.
	Rest()
}

// A Sink is the rank that frames are for. Its methods may be called from any
// goroutine, and may call Send.
type Sink interface {
	// Place returns the memory where the payload of a Data frame belongs, so
	// that a transport can read straight into it.
	Place(h wire.Header, length int) ([]byte, error)

	// Deliver acts on a whole frame, and finishes with its payload.
	Deliver(f wire.Frame)
}

// A Shortcut lets a rank put a message in shared memory, and watch for one
// there, itself. The general path costs several times as much as the memory does.
type Shortcut interface {
	// Put is Send for an Eager frame, whose fields come in registers.
	Put(to, tag int32, context uint64, elements wire.Type, payload []byte)

	// Seize stops all delivery until Release, or reports false.
	Seize() bool

	// Next polls for a microsecond or two. It returns the first thing to
	// arrive if that is a whole frame for this rank, and otherwise nil.
	Next() *wire.Frame

	// Release resumes delivery, after the frame from Next if that was taken.
	Release(taken bool)
}

// A Reach is a transport that can copy to and from the memory of some ranks.
type Reach interface {
	Reaches(rank int32) bool

	// Fetch and Store report false after the transport has reported an error.
	Fetch(rank int32, address uint64, into []byte) bool
	Store(rank int32, address uint64, data []byte) bool
}

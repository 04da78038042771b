package protocol

import "github.com/commopt/commopt/runtime/internal/lookup"

// A Machine is one rank's state. It hands back the caller's arrays, of type A,
// and messages, of type M, and never looks into them.
type Machine[A, M any] struct {
	rank, size int
	limits

	now     Stamp
	history [Remembered]Stamp

	arrays lookup.Weak[Array[A]]
	early  []Request[M] // for a version that is yet to come
	inbox  []updates[M]

	unfenced []*Lease
	held     []hold
	entries  []entry // this rank's, in order, which wait for replies
	fences   map[uint64]*fence
	spare    []*fence
	entered  uint64  // the number of the latest fence that the body has entered
	complete uint64  // and of the latest that is complete
	verdict  Verdict // of that one

	accounts map[int]*account
}

type limits struct {
	fanOut     int    // of the tree that fences pass through
	openFences uint64 // how far a rank that only reads may run ahead
	window     int64  // the bytes that one grant of credit stands for
}

// New returns the machine of a rank that has made no step.
func New[A, M any](rank, size int) *Machine[A, M] {
	return &Machine[A, M]{
		rank: rank, size: size,
		limits:   limits{fanOut: 32, openFences: 64, window: 4 << 20},
		fences:   make(map[uint64]*fence),
		accounts: make(map[int]*account),
	}
}

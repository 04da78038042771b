package control

import "time"

// A Pulse is cheap to take, and shows whether anything moves.
type Pulse struct {
	// Over all ranks, Begun equals Ended when no frame is under way and no
	// payload is on loan.
	Begun, Ended uint64
	Serving      bool // the handler has work
	Parked       int  // goroutines that wait for messages
	LongestWait  time.Duration
}

// Activity is what a rank's body, and the goroutines that it started, are
// doing besides waiting for messages.
type Activity struct {
	Working bool     // one of them can go on by itself
	Blocked []string // those that wait on a channel or a lock, each with its position
}

// A Wait describes a goroutine that waits for messages.
type Wait struct {
	Call, Position string
	Detail         string
	Peers          []int  // the ranks that could end it, if they are known
	Collective     bool   // it is a step of a collective
	Rendezvous     string // for a send, why it waits
	Age            time.Duration
}

// A Step is a rank's place in the sequence of par's collective calls.
type Step struct {
	Rank           int
	Number, Digest uint64 // the digest covers all the calls so far
}

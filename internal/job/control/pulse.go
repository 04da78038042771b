package control

import "time"

// A Pulse is cheap to take, and shows whether anything moves.
type Pulse struct {
	All, Par    Motion // of all messages, and of par's alone
	Serving     bool   // the handler has work
	Parked      int    // goroutines that wait for messages
	LongestWait time.Duration
	InPar       bool // a par call waits for messages
	Step        Step `json:",omitzero"`
}

// Motion counts a rank's parts in moving messages. Over all ranks, Begun equals
// Ended when no frame is under way and no payload is on loan.
type Motion struct{ Begun, Ended uint64 }

// A Step is a rank's place in the sequence of par's collective calls.
type Step struct {
	Rank           int
	Number, Digest uint64 // the digest covers all the calls so far
}

// Activity is what a rank's goroutines are doing besides waiting for messages.
type Activity struct {
	Working bool     // the body can go on by itself, or a goroutine that it started computes
	Doubt   string   // something else that may yet end a wait
	Blocked []string // the goroutines that wait on a channel or a lock, each with its position
}

// A Wait describes a goroutine that waits for messages.
type Wait struct {
	Call, Position string
	Detail         string
	Peers          []int  // the ranks that could end it, if they are known
	Par            bool   // only another of par's messages can end it
	Collective     bool   // it is a step of a collective
	Rendezvous     string // for a send, why it waits
	Age            time.Duration
}

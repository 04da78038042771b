// Package control owns what a job's ranks do together besides sending the
// program's messages: start, fail, look for deadlock, and end.
//
// A Coordinator gives Orders and each rank sends Notices. The coordinator runs
// in the launcher, in rank 0 under another launcher, or beside ranks that share
// its process; the conversation is the same:
//
//	Listen, Connect, Start     each answered by all before the next is given
//	TakePulse ...              until every body has returned; these are the heartbeats
//	Inspect, Verify, Describe  only when the pulses suggest a deadlock or a timeout
//	Seal ..., End              until nothing is under way; then counts and leaks
//
// Abort may replace any order, and is the last.
package control

import (
	"time"

	"github.com/commopt/commopt/internal/job/control/profile"
	"github.com/commopt/commopt/internal/job/control/trace"
	"github.com/commopt/commopt/internal/job/control/traffic"
)

// An OrderKind says what a rank is to do, and which field of its answer matters.
type OrderKind string

// The orders.
const (
	Listen    OrderKind = "listen"   // open listeners: Address
	Expose    OrderKind = "expose"   // listen for other hosts too, if there are any: Address
	Connect   OrderKind = "connect"  // open the topology's channels
	Start     OrderKind = "start"    // run the body
	TakePulse OrderKind = "pulse"    // Pulse
	Inspect   OrderKind = "inspect"  // look at the rank's goroutines: Activity
	Verify    OrderKind = "verify"   // look at the process's timers and finalizers too: Activity
	Describe  OrderKind = "describe" // Waits
	Seal      OrderKind = "seal"     // refuse new sends: Pulse
	End       OrderKind = "end"      // Traffic, Unreceived, and what was recorded
	Abort     OrderKind = "abort"    // not answered
)

// An Order goes from the coordinator to every rank.
type Order struct {
	Kind      OrderKind
	Serial    int            // counts the orders
	Record    *Recording     `json:",omitempty"` // with Listen
	Sampling  Sampling       `json:",omitzero"`  // with Start
	Addresses []Address      `json:",omitempty"`
	Tree      []traffic.Edge `json:",omitempty"`
	Steps     []Step         `json:",omitempty"` // with TakePulse, for each rank to compare with its own
	Failure   *Failure       `json:",omitempty"`
}

// A Recording asks the ranks to time themselves, for -stats or -trace.
type Recording struct {
	Epoch  time.Time // from which all ranks count
	Events int       // how many each may keep for the trace
}

// A NoticeKind says why a rank speaks.
type NoticeKind string

// The notices.
const (
	Answer   NoticeKind = "answer"   // to the latest order
	Finished NoticeKind = "finished" // the body has returned nil
	Failed   NoticeKind = "failed"
	Lost     NoticeKind = "lost" // a connection broke, probably for a cause that is yet to be heard
)

// A Notice goes from a rank to the coordinator.
type Notice struct {
	Kind       NoticeKind
	Failure    *Failure        `json:",omitempty"`
	Address    Address         `json:",omitzero"`
	Terms      []string        `json:",omitempty"` // what all ranks must have in common
	Pulse      Pulse           `json:",omitzero"`
	Activity   Activity        `json:",omitzero"`
	Waits      []Wait          `json:",omitempty"`
	Traffic    *traffic.Report `json:",omitempty"`
	Unreceived Unreceived      `json:",omitzero"`
	Profile    *profile.Rank   `json:",omitempty"`
	Trace      *trace.Log      `json:",omitempty"`
	Samples    Samples         `json:",omitzero"`
}

// An Address says where a rank accepts channels.
type Address struct {
	Host    string // ranks with the same Host can share memory
	Cores   uint32 // ranks with the same Host and Cores compete for the same ones
	TCP     string // on loopback
	Outward string `json:",omitempty"` // for other hosts, as package reach lists them
	Shared  string // the socket that hands out shared memory, if any
}

// Unreceived describes the messages that are left at a rank.
type Unreceived struct {
	Count          int
	First          []string
	CollectiveFrom []int // a rank whose message in a collective is among them
}

// A Failure is the error that ended a job, in a form that can cross processes.
type Failure struct {
	Text   string
	Status int   // for the launcher to exit with
	Cause  error `json:"-"`
}

// NewFailure wraps err, with exit status 1.
func NewFailure(err error) *Failure { return &Failure{Text: err.Error(), Status: 1, Cause: err} }

func (f *Failure) Error() string { return f.Text }

func (f *Failure) Unwrap() error { return f.Cause }

// Package trace owns what -trace writes: the log that each rank keeps, and its
// translation into the JSON trace events that Perfetto reads.
package trace

import (
	"encoding/binary"
	"fmt"
	"iter"
	"time"

	"github.com/commopt/commopt/internal/job/control/profile"
)

// MaxEvents bounds the events of a whole job, and so its memory and its file.
const MaxEvents = 1 << 20

// EventsPerRank returns each rank's part of MaxEvents.
func EventsPerRank(ranks int) int { return max(MaxEvents/ranks, 1) }

// A Kind says what an event is.
type Kind uint8

// The events. The first four take time.
const (
	Compiled Kind = iota // a block
	Batched
	Prefetch // requests for a block to come
	Tiles    // of a chain, at the place of its first block
	Wait
	Sent
	Arrived
)

// An Event is something that a rank did. Times count from the job's epoch.
type Event struct {
	Kind       Kind
	Start, End time.Duration
	Place      int // in Log.Places, unless it is a message
	Cause      int // of a wait, in Log.Causes
	Peer       int // negative if there is none
	Envelope       // of a message, or of the one waited for
	Bytes      int64
}

// An Envelope tells a pair's messages apart.
type Envelope struct {
	Context uint64
	Tag     int
}

// AnyTag stands, in a Channel, for the tags that no other channel has.
const AnyTag = -1

// A Channel names the messages with an envelope. It has a Name, or is an arc of a Package.
type Channel struct {
	Envelope
	Name, Package string
}

// A Log is one rank's events, in the order in which they ended.
type Log struct {
	Start, End time.Duration // of the body
	Places     []profile.Place
	Causes     []profile.Cause
	Channels   []Channel

	Encoded       []byte
	Kept, Dropped int
	Full          time.Duration // when the first was dropped
}

// Add appends an event, or only counts it if the log has limit already.
func (l *Log) Add(e Event, limit int) {
	if l.Kept >= limit {
		if l.Dropped++; l.Dropped == 1 {
			l.Full = e.End
		}
		return
	}
	l.Kept++
	for _, field := range [eventFields]int64{
		int64(e.Kind), int64(e.Start), int64(e.End - e.Start), int64(e.Place), int64(e.Cause),
		int64(e.Peer), int64(e.Context), int64(e.Tag), e.Bytes,
	} {
		l.Encoded = binary.AppendVarint(l.Encoded, field)
	}
}

const eventFields = 9

func (l *Log) events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for rest := l.Encoded; ; {
			var f [eventFields]int64
			for k := range f {
				value, size := binary.Varint(rest)
				if size <= 0 {
					return
				}
				f[k], rest = value, rest[size:]
			}
			if !yield(Event{
				Kind(f[0]), time.Duration(f[1]), time.Duration(f[1] + f[2]), int(f[3]), int(f[4]),
				int(f[5]), Envelope{uint64(f[6]), int(f[7])}, f[8],
			}) {
				return
			}
		}
	}
}

// Shortfall says what the logs lack, or is empty if they are complete.
func Shortfall(logs []*Log) string {
	var first *Log
	rank, dropped := 0, 0
	for r, l := range logs {
		if dropped += l.Dropped; l.Dropped > 0 && (first == nil || l.Full < first.Full) {
			first, rank = l, r
		}
	}
	if first == nil {
		return ""
	}
	return fmt.Sprintf("a rank keeps its first %d events, which lasted rank %d for %v of %v; %d later ones are left out",
		first.Kept, rank, (first.Full - first.Start).Round(time.Millisecond), (first.End - first.Start).Round(time.Millisecond), dropped)
}

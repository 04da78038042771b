// Package collective has the calls that all ranks make together outside blocks, and that move
// whole arrays or plain values: broadcasts, reductions, gathers, copies and scans. The engine carries their messages.
package collective

import (
	"reflect"
	"time"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// Broadcast returns a copy of rank 0's values on every rank.
func Broadcast[T any](w *engine.World, what string, values []T) []T {
	element.Check(reflect.TypeFor[T]())
	return spreadValues(w.Collective(what, digest.Digest(element.SizeOf[T]())), 0, values)
}

// Clock returns how long rank 0 had run when the last rank called it.
func Clock(w *engine.World) time.Duration {
	l := w.Collective("Clock", 0)
	return spreadValues(l, 0, []time.Duration{l.Meet("the other ranks to call Clock")})[0]
}

// Any reports on every rank whether mine is true on any. Each round doubles the
// ranks that one has heard from, and hearing from some twice does no harm.
func Any(w *engine.World, what string, mine bool) bool {
	l := w.Collective(what, 0)
	var heard [1]bool
	for distance := 1; distance < l.Size(); distance *= 2 {
		sendValues(l, (l.Rank()+distance)%l.Size(), []bool{mine})
		receiveValues(l, (l.Rank()-distance+l.Size())%l.Size(), heard[:])
		mine = mine || heard[0]
	}
	return mine
}

// counted is the header of values whose number the receiver does not know.
type counted struct {
	protocol.Stamp
	n int64
}

func spreadValues[T any](l engine.Link, root int, values []T) []T {
	var b *buffer.Buffer
	if l.Rank() == root {
		var payload []T
		b, payload = message.New[T](counted{l.Stamp(), int64(len(values))}, len(values))
		copy(payload, values)
	}
	b = l.Spread(root, b)
	defer b.Release()
	return append([]T(nil), element.ValuesIn[T](b.Bytes[element.SizeOf[counted]():], int(message.Header[counted](b).n))...)
}

func sendValues[T any](l engine.Link, to int, parts ...[]T) {
	n := 0
	for _, part := range parts {
		n += len(part)
	}
	b, values := message.New[T](l.Stamp(), n)
	for _, part := range parts {
		values = values[copy(values, part):]
	}
	l.Send(to, b)
}

func receiveValues[T any](l engine.Link, from int, parts ...[]T) {
	b := l.Receive(from)
	rest := b.Bytes[message.StampSize:]
	for _, part := range parts {
		rest = rest[copy(part, element.ValuesIn[T](rest, len(part)))*element.SizeOf[T]():]
	}
	b.Release()
}

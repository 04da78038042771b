package engine

import (
	"reflect"
	"time"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// Broadcast returns a copy of rank 0's values on every rank.
func Broadcast[T any](w *World, what string, values []T) []T {
	element.Check(reflect.TypeFor[T]())
	w.collective(what, digest.Digest(element.SizeOf[T]()))
	return spreadValues(w, 0, values)
}

// counted is the header of values whose number the receiver does not know.
type counted struct {
	protocol.Stamp
	n int64
}

func spreadValues[T any](w *World, root int, values []T) []T {
	var b *buffer.Buffer
	if w.rank == root {
		var payload []T
		b, payload = message.New[T](counted{w.now(), int64(len(values))}, len(values))
		copy(payload, values)
	}
	b = w.spread(root, b)
	defer b.Release()
	return append([]T(nil), element.ValuesIn[T](b.Bytes[element.SizeOf[counted]():], int(message.Header[counted](b).n))...)
}

// Barrier returns when every rank has called it.
func (w *World) Barrier() {
	w.collective("Barrier", 0)
	w.awaitFence(w.enterFence(protocol.Verdict{}, controlTag), "the other ranks to call Barrier")
}

// Clock returns how long rank 0 had run when the last rank called it.
func (w *World) Clock() time.Duration {
	w.collective("Clock", 0)
	w.awaitFence(w.enterFence(protocol.Verdict{}, controlTag), "the other ranks to call Clock")
	return spreadValues(w, 0, []time.Duration{time.Since(w.began)})[0]
}

package update

import (
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
)

// A Message is one rank's updates for one owner. The caller fills in the header of
// the buffer, in which Count and Width have to travel.
type Message struct {
	Peer   int // the rank that it goes to, or came from
	Buffer *buffer.Buffer
	Count  int // of the updates, in an outbox's scatter
	Width  int // of a cell in bytes, if the updates are combined
}

// An openMessage is a scatter, or the entries of a log, being written in its message.
type openMessage struct {
	element.Scatter
	buffer *buffer.Buffer
	room   int
	last   int // the length of the one before it
}

// grow makes room for size bytes. The first appends to this rank's own rows, and vast ones, seldom come again.
func (d *openMessage) grow(header, size int, ownRows bool) {
	var b *buffer.Buffer
	if ownRows && (size >= buffer.Vast || d.last == 0) {
		b = buffer.Passing(header + size)
		buffer.Drain(d.Bytes, 1, func(lo, hi int) { copy(b.Bytes[header+lo:], d.Bytes[lo:hi]) })
	} else {
		b = buffer.New(header + size)
		copy(b.Bytes[header:], d.Bytes)
	}
	d.buffer.Release()
	d.buffer, d.Bytes = b, b.Bytes[header:]
}

// seal returns the message for an owner, with the bytes that are in use, and leaves d empty.
func (d *openMessage) seal(owner, used int) Message {
	m := Message{Peer: owner, Buffer: d.buffer, Count: d.N}
	m.Buffer.Bytes = m.Buffer.Bytes[:len(m.Buffer.Bytes)-len(d.Bytes)+used]
	*d = openMessage{last: d.N}
	return m
}

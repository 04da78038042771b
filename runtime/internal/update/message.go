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

// An openMessage is a scatter that is being written in its message.
type openMessage struct {
	element.Scatter
	buffer *buffer.Buffer
	room   int
	last   int // the length of the one before it
}

func (d *openMessage) grow(header, room, size int) {
	d.room, d.Size = (room+1)&^1, size
	b, pairs := element.WithHeader[byte](header, d.room/2*element.PairSize(size))
	copy(pairs, d.Bytes)
	d.buffer.Release()
	d.buffer, d.Bytes = b, pairs
}

// seal returns the message for an owner, and leaves d empty.
func (d *openMessage) seal(owner int) Message {
	m, unused := Message{Peer: owner, Buffer: d.buffer, Count: d.N}, len(d.Bytes)-(d.N+1)/2*element.PairSize(d.Size)
	m.Buffer.Bytes = m.Buffer.Bytes[:len(m.Buffer.Bytes)-unused]
	*d = openMessage{last: d.N}
	return m
}

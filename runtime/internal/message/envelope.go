package message

import (
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// A Kind says what a message for the handler is.
type Kind uint32

// The kinds, and what follows their envelopes.
const (
	Request   Kind = iota // the offsets asked for
	Updates               // offsets and values
	FenceUp               // the arrays written
	FenceDown             // likewise
	Credit                // nothing
	Dispute               // the sender's history, as text
)

// An Envelope is the header of a message for the handler.
type Envelope struct {
	protocol.Stamp
	Kind    Kind
	Flag    uint32 // how a request or updates are laid out; a fence's threads live on
	Array   uint64
	Version uint64 // of the array; the number of updates
	Serial  uint64 // the schedule to keep a request for; otherwise the number of a fence
}

// EnvelopeOf returns the header of a message for the handler, in place.
func EnvelopeOf(b *buffer.Buffer) *Envelope { return Header[Envelope](b) }

// NewFence returns a FenceUp or a FenceDown.
func NewFence(k Kind, at protocol.Stamp, number uint64, v protocol.Verdict) *buffer.Buffer {
	e := Envelope{Stamp: at, Kind: k, Serial: number}
	if v.Alive {
		e.Flag = 1
	}
	b, written := New[uint64](e, len(v.Written))
	copy(written, v.Written)
	return b
}

// Verdict returns that of a fence's message, and lasts as long as the message.
func Verdict(b *buffer.Buffer) protocol.Verdict {
	return protocol.Verdict{Alive: EnvelopeOf(b).Flag != 0, Written: Payload[uint64, Envelope](b)}
}

// NewDispute returns the message that shows a peer this rank's history.
func NewDispute(h protocol.History) *buffer.Buffer {
	text := h.String()
	b, payload := New[byte](Envelope{Kind: Dispute}, len(text))
	copy(payload, text)
	return b
}

// History returns the text of a Dispute.
func History(b *buffer.Buffer) string { return string(Payload[byte, Envelope](b)) }

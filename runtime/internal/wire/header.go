// Package wire owns the format of the frames that ranks exchange, which
// docs/reference/wire.md specifies, and the decoder that cuts a byte stream into them.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/commopt/commopt/runtime/internal/buffer"
)

// Sizes, in bytes.
const (
	HeaderSize = 48
	MaxPayload = 1 << 20 // of one frame
	MaxMessage = 1 << 46
)

// ErrMalformed is wrapped by the error for any frame that breaks the format.
var ErrMalformed = errors.New("malformed frame")

// A Kind says what a frame does.
type Kind uint8

// The kinds, and what Header.Size means in each.
const (
	Eager   Kind = 1 + iota // an envelope and its whole message, of Size bytes
	Offer                   // the envelope of a message of Size bytes that waits at its sender
	Accept                  // asks for the first Size bytes of an offered message
	Data                    // an accepted message's bytes, from offset Size
	Credit                  // lets the receiver of this frame send Size more bytes eagerly
	Bye                     // the last frame in one direction of a connection
	Fetch                   // has an offer's receiver copy its first Size bytes from the address in Context
	Fetched                 // says that it has
	Stored                  // says that the sender has copied the other Size bytes to the address that was in Accept
)

// Flags qualify an envelope.
type Flags uint8

// The flags.
const (
	Ready      Flags = 1 << iota // the receive must already be posted
	Bufferable                   // the offer may be accepted before a receive matches it

	knownFlags = Ready | Bufferable
)

// A Header is a frame without its payload.
type Header struct {
	Kind     Kind
	Flags    Flags
	From, To int32
	Tag      int32
	ID       uint32 // chosen by the sender of an offer
	Context  uint64
	Type     Type
	Size     int64
}

// A Frame is a header and its payload, with the terms on which the payload is
// passed: given with its Owner, lent until Lender.Returned is called, or else
// valid only during the call that it is passed to.
type Frame struct {
	Header
	Payload []byte
	Owner   *buffer.Buffer
	Lender  Lender
}

// A Lender waits to get a payload back.
type Lender interface {
	// Returned sends nothing, so it may be called with a transport's locks held.
	Returned()
}

// Keep makes the payload outlive the current call, by a copy if need be.
func (f *Frame) Keep() {
	if f.Owner == nil && f.Lender == nil && len(f.Payload) > 0 {
		f.Owner = buffer.Clone(f.Payload)
		f.Payload = f.Owner.Bytes
	}
}

// Finish ends the use of the payload.
func (f *Frame) Finish() {
	f.Owner.Release()
	if f.Lender != nil {
		f.Lender.Returned()
	}
}

// Encode writes the header of a frame with length bytes of payload.
func (h *Header) Encode(b *[HeaderSize]byte, length int) {
	le := binary.LittleEndian
	le.PutUint64(b[0:], uint64(h.Kind)|uint64(h.Flags)<<8|uint64(length)<<32)
	le.PutUint64(b[8:], uint64(uint32(h.From))|uint64(h.To)<<32)
	le.PutUint64(b[16:], uint64(uint32(h.Tag))|uint64(h.ID)<<32)
	le.PutUint64(b[24:], h.Context)
	le.PutUint64(b[32:], uint64(h.Type))
	le.PutUint64(b[40:], uint64(h.Size))
}

// decode reads and checks a header from a job of the given size, and returns
// the length of its payload.
func (h *Header) decode(b *[HeaderSize]byte, ranks int) (int, error) {
	le := binary.LittleEndian
	h.Kind, h.Flags = Kind(b[0]), Flags(b[1])
	reserved, length := le.Uint16(b[2:]), le.Uint32(b[4:])
	h.From, h.To = int32(le.Uint32(b[8:])), int32(le.Uint32(b[12:]))
	h.Tag, h.ID = int32(le.Uint32(b[16:])), le.Uint32(b[20:])
	h.Context = le.Uint64(b[24:])
	h.Type = Type(le.Uint64(b[32:]))
	h.Size = int64(le.Uint64(b[40:]))

	var fault string
	switch {
	case h.Kind < Eager || h.Kind > Stored:
		fault = "unknown kind"
	case h.Flags&^knownFlags != 0 || reserved != 0:
		fault = "reserved bits are set"
	case length > MaxPayload:
		fault = "oversized payload"
	case h.Size < 0 || h.Size > MaxMessage:
		fault = "oversized message"
	case min(h.From, h.To) < 0 || int(max(h.From, h.To)) >= ranks:
		fault = "no such rank"
	case h.Tag < 0:
		fault = "negative tag"
	case h.Kind == Eager && h.Size != int64(length):
		fault = "the payload is not the whole message"
	case h.Kind != Eager && h.Kind != Data && length != 0:
		fault = "this kind has no payload"
	default:
		return int(length), nil
	}
	return 0, fmt.Errorf("%w: %s: %+v with %d bytes", ErrMalformed, fault, *h, length)
}

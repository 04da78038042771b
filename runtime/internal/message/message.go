// Package message lays out the messages of a par program.
//
// Ranks run the same binary on the same kind of CPU, so a message is a header
// followed by values, both as they lie in memory. A message for a rank's body has a
// [protocol.Stamp] as its header, and one for its service handler an [Envelope]:
//
//	b, values := message.New[float64](at, 2)   // the sender fills in values
//	message.Payload[float64, protocol.Stamp](b) // and the receiver reads them
package message

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// The sizes of the two headers.
const (
	StampSize    = int(unsafe.Sizeof(protocol.Stamp{}))
	EnvelopeSize = int(unsafe.Sizeof(Envelope{}))
)

// New returns a message with room for n values.
func New[T, H any](header H, n int) (*buffer.Buffer, []T) {
	b, values := element.WithHeader[T](element.SizeOf[H](), n)
	*Header[H](b) = header
	return b, values
}

// Header returns the header of a message, in place.
func Header[H any](b *buffer.Buffer) *H { return &element.ValuesIn[H](b.Bytes, 1)[0] }

// Payload returns all the values after a header. They must have a size.
func Payload[T, H any](b *buffer.Buffer) []T {
	return element.AllIn[T](b.Bytes[element.SizeOf[H]():])
}

// NewItems returns a message for the body with room for n plain items.
func NewItems(at protocol.Stamp, t *element.Type, n int) (*buffer.Buffer, element.Items) {
	b, payload := New[byte](at, n*t.Size)
	return b, t.View(payload, n)
}

// Items returns the n plain items in a message for the body.
func Items(b *buffer.Buffer, t *element.Type, n int) element.Items {
	return t.View(b.Bytes[StampSize:], n)
}

// Stamped fills in the header of a message for the body.
func Stamped(b *buffer.Buffer, at protocol.Stamp) *buffer.Buffer {
	*Header[protocol.Stamp](b) = at
	return b
}

// Pack returns a message for the body with some of the elements of a shard.
func Pack(at protocol.Stamp, s *element.Shard, elements element.Selection) *buffer.Buffer {
	return Stamped(s.Encode(StampSize, &elements), at)
}

package message

import (
	"encoding/binary"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// A bundle is a message for the body that holds others, each after its length.
const lengthSize = 8

// Bundle takes over some messages, and returns one that holds them.
func Bundle(at protocol.Stamp, parts []*buffer.Buffer) *buffer.Buffer {
	size := 0
	for _, b := range parts {
		size += lengthSize + len(b.Bytes)
	}
	all, rest := New[byte](at, size)
	for _, b := range parts {
		binary.LittleEndian.PutUint64(rest, uint64(len(b.Bytes)))
		rest = rest[lengthSize+copy(rest[lengthSize:], b.Bytes):]
		b.Release()
	}
	return all
}

// Unbundle takes over a bundle, and appends its messages to some others.
func Unbundle(parts []*buffer.Buffer, all *buffer.Buffer) []*buffer.Buffer {
	defer all.Release()
	for rest := all.Bytes[StampSize:]; len(rest) > 0; {
		end := lengthSize + int(binary.LittleEndian.Uint64(rest))
		parts, rest = append(parts, buffer.Clone(rest[lengthSize:end])), rest[end:]
	}
	return parts
}

package wire

import (
	"fmt"
	"hash/fnv"
	"sync"
)

// A Type identifies a message's element type: a hash of its description above
// its size in bytes. Zero is untyped bytes.
type Type uint64

var typeNames sync.Map // of the Types that this process has used

// NewType returns the Type of elements that have the given size and
// description, and that reports call by name.
func NewType(name, description string, size uint32) Type {
	hash := fnv.New32a()
	hash.Write([]byte(description))
	t := Type(hash.Sum32())<<32 | Type(size)
	typeNames.Store(t, name)
	return t
}

// Size returns the bytes that an element takes in a message. An element of no
// size takes one, so that a message still tells its count.
func (t Type) Size() int { return max(1, int(uint32(t))) }

func (t Type) String() string {
	if name, ok := typeNames.Load(t); ok {
		return name.(string)
	}
	if t == 0 {
		return "bytes"
	}
	return fmt.Sprintf("another type of %d bytes", uint32(t))
}

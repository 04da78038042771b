package engine

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/node"
)

// A pair is two updates. Apart, each offset could be followed by padding.
type pair[T any] struct {
	offsets [2]uint32
	values  [2]T
}

// pairSize is that of a pair of values of a size. Those of no size must not point past it.
func pairSize(size int) int { return 8 + (max(2*size, 1)+3)&^3 }

// A letter is one rank's n updates for one owner, in order.
type letter struct {
	n     int
	size  int // of a value
	pairs []byte
}

func (l *letter) at(k int) (offset *uint32, value unsafe.Pointer) {
	p := l.pairs[k>>1*pairSize(l.size):]
	return (*uint32)(unsafe.Pointer(&p[k&1*4])), unsafe.Pointer(&p[8+k&1*l.size])
}

// add returns where the value goes.
func (l *letter) add(offset int) unsafe.Pointer {
	at, value := l.at(l.n)
	*at = uint32(offset)
	l.n++
	return value
}

func pairsOf[T any](l letter) []pair[T] { return valuesIn[pair[T]](l.pairs, (l.n+1)/2) }

func updatesIn(letters []letter) (n int) {
	for _, l := range letters {
		n += l.n
	}
	return n
}

// A draft is a letter that is being written in its message.
type draft struct {
	letter
	message *node.Buffer
	room    int
	last    int // the length of the one before it
}

func (d *draft) grow(room, size int) {
	d.room, d.size = (room+1)&^1, size
	b, pairs := newMessage[byte](envelope{}, d.room/2*pairSize(size))
	copy(pairs, d.pairs)
	d.message.Release()
	d.message, d.pairs = b, pairs
}

// seal returns the message, and leaves d empty.
func (d *draft) seal(header envelope) *node.Buffer {
	b := d.message
	header.version = uint64(d.n)
	*headerOf[envelope](b) = header
	b.Bytes = b.Bytes[:sizeOf[envelope]()+(d.n+1)/2*pairSize(d.size)]
	*d = draft{last: d.n}
	return b
}

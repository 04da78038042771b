package table

import (
	"bytes"
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/sorting"
)

// pending has the entries that this rank has yet to send. It is a table with linear probing, whose
// records lie in chunks that never move.
//
// The low bits of a hash choose its slot. The high ones would not do: a thread of ForEntries often
// puts its own key, and a rank's keys all have similar high bits, and come in their order.
type pending struct {
	format
	slots  []uint64
	chunks [][]uint64
	n      int
}

// From its highest bit down, a slot has 24 bits of its record's hash, a 1, the chunk and the place in that.
const (
	placeBits = 20
	occupied  = 1 << 39
	tagMask   = 1<<64 - 2*occupied
)

// The sizes, in words, that memory starts at and grows to.
const (
	firstSlots   = 64
	firstChunk   = 256
	largestChunk = 1 << 17
)

func (p *pending) record(slot uint64) record {
	return p.chunks[slot%occupied>>placeBits][slot%(1<<placeBits):]
}

// find returns the record of a key, and adds one with a zero value if there is none.
func (p *pending) find(key []byte) (r record, found bool) {
	head := headOf(key)
	if 4*p.n >= 3*len(p.slots) {
		p.grow()
	}
	mask := uint64(len(p.slots) - 1)
	for k := head >> lengthBits & mask; ; k = (k + 1) & mask {
		if slot := p.slots[k]; slot == 0 {
			return p.add(&p.slots[k], head, key), false
		} else if (slot^head)&tagMask == 0 {
			if r := p.record(slot); r[0] == head && bytes.Equal(p.key(r), key) {
				return r, true
			}
		}
	}
}

func slotFor(head uint64, chunk, place int) uint64 {
	return head&tagMask | occupied | uint64(chunk)<<placeBits | uint64(place)
}

func (p *pending) add(slot *uint64, head uint64, key []byte) record {
	size, last := p.size(head), len(p.chunks)-1
	if last < 0 || cap(p.chunks[last])-len(p.chunks[last]) < size {
		last++
		p.chunks = append(p.chunks, buffer.Make[uint64](max(size, min(firstChunk<<min(last, 16), largestChunk)))[:0])
	}
	place := len(p.chunks[last])
	p.chunks[last] = p.chunks[last][:place+size]
	r := p.chunks[last][place:]
	r[0], *slot = head, slotFor(head, last, place)
	copy(p.key(r), key)
	p.n++
	return r
}

func (p *pending) grow() {
	discard(p.slots)
	p.slots = buffer.Make[uint64](max(2*len(p.slots), firstSlots))
	mask := uint64(len(p.slots) - 1)
	for c, chunk := range p.chunks {
		for place := 0; place < len(chunk); place += p.size(chunk[place]) {
			k := chunk[place] >> lengthBits & mask
			for p.slots[k] != 0 {
				k = (k + 1) & mask
			}
			p.slots[k] = slotFor(chunk[place], c, place)
		}
	}
}

// sorted returns the slots in the order of their records. Nothing can be found after it, until reset.
func (p *pending) sorted() []uint64 {
	slots := slices.DeleteFunc(p.slots, func(slot uint64) bool { return slot == 0 })
	sorting.Words(slots)
	for lo, hi := 0, 0; lo < len(slots); lo = hi {
		for hi < len(slots) && (slots[hi]^slots[lo])&tagMask == 0 {
			hi++
		}
		if hi-lo > 1 {
			slices.SortFunc(slots[lo:hi], func(a, b uint64) int { return p.compare(p.record(a), p.record(b)) })
		}
	}
	return slots
}

func (p *pending) reset() {
	discard(p.slots)
	for _, chunk := range p.chunks {
		discard(chunk)
	}
	*p = pending{format: p.format}
}

// discard gives the system the pages of large memory that is of no further use. The collector would take its time.
func discard(words []uint64) {
	if len(words) >= largestChunk/2 {
		buffer.Discard(bytesOf(words))
	}
}

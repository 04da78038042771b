package table

import (
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/sorting"
)

// pending has the entries that this rank has yet to send. It is a table with linear probing, whose
// records lie in chunks that never move.
//
// The low bits of a hash choose its slot. The high ones would not do: a thread of ForEntries often
// puts its own key, and a rank's keys all have similar high bits, and come in their order.
//
// New records wait in a short queue, so that their cache misses can overlap.
type pending struct {
	format
	merge  func(into, from unsafe.Pointer)
	queue  []uint64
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
	longestQueue = 128
	firstSlots   = 64
	firstChunk   = 256
	largestChunk = 1 << 17
)

func (p *pending) record(slot uint64) record {
	return p.chunks[slot%occupied>>placeBits][slot%(1<<placeBits):]
}

// put returns where the value that goes with a key has to be written.
func (p *pending) put(key []byte) unsafe.Pointer {
	if len(p.queue) >= longestQueue {
		p.flush()
	}
	head, at := headOf(key), len(p.queue)
	end := at + p.size(head)
	if end > cap(p.queue) {
		p.queue = slices.Grow(p.queue, end-at)
	}
	p.queue = p.queue[:end]
	r := p.queue[at:]
	r[len(r)-1] = 0 // so that keys compare by words
	r[0] = head
	copy(p.key(r), key)
	return p.value(r)
}

func (p *pending) isEmpty() bool { return p.n == 0 && len(p.queue) == 0 }

// flush merges the queue into the table.
func (p *pending) flush() {
	queue := p.queue
	if p.queue = queue[:0]; len(p.slots) > cachedSlots {
		p.loadPlaces(queue)
	}
	for len(queue) > 0 {
		r := queue[:p.size(queue[0])]
		p.insert(r)
		queue = queue[len(r):]
	}
}

// cachedSlots is how many slots are likely to stay in the cache, with their records.
const cachedSlots = 1 << 13

// loadPlaces brings into the cache the slots of a queue's records, and then what those point to.
func (p *pending) loadPlaces(queue []uint64) {
	var slots [longestQueue]uint64
	n, mask := 0, uint64(len(p.slots)-1)
	for at := 0; at < len(queue); at += p.size(queue[at]) {
		slots[n], n = p.slots[queue[at]>>lengthBits&mask], n+1
	}
	p.load(slots[:n])
}

// load brings the records of some slots into the cache. Go has no prefetch, and would drop reads whose result is not returned.
//
//go:noinline
func (p *pending) load(slots []uint64) (some uint64) {
	for _, slot := range slots {
		some |= p.record(slot)[0] // an empty slot leads to the first record
	}
	return some
}

func (p *pending) insert(r record) {
	if 4*p.n >= 3*len(p.slots) {
		p.grow()
	}
	head, mask, key := r[0], uint64(len(p.slots)-1), 1+p.valueWords
	for k := head >> lengthBits & mask; ; k = (k + 1) & mask {
		if slot := p.slots[k]; slot == 0 {
			p.slots[k] = p.add(r)
			return
		} else if (slot^head)&tagMask == 0 {
			if old := p.record(slot); old[0] == head && slices.Equal(old[key:len(r)], r[key:]) {
				p.merge(p.value(old), p.value(r))
				return
			}
		}
	}
}

func slotFor(head uint64, chunk, place int) uint64 {
	return head&tagMask | occupied | uint64(chunk)<<placeBits | uint64(place)
}

// add copies a record to the chunks, and returns its slot.
func (p *pending) add(r record) uint64 {
	last := len(p.chunks) - 1
	if last < 0 || cap(p.chunks[last])-len(p.chunks[last]) < len(r) {
		last++
		p.chunks = append(p.chunks, buffer.Make[uint64](max(len(r), min(firstChunk<<min(last, 16), largestChunk)))[:0])
	}
	place := len(p.chunks[last])
	p.chunks[last], p.n = append(p.chunks[last], r...), p.n+1
	return slotFor(r[0], last, place)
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

// sorted returns the slots in the order of their records. Nothing can be put after it, until reset.
func (p *pending) sorted() []uint64 {
	slots := slices.DeleteFunc(p.slots, func(slot uint64) bool { return slot == 0 })
	sorting.Words(slots)
	for lo, hi, loaded := 0, 0, 0; lo < len(slots); lo = hi {
		for hi < len(slots) && (slots[hi]^slots[lo])&tagMask == 0 {
			hi++
		}
		if hi-lo == 1 {
			continue
		}
		if hi > loaded && len(slots) > manyTies {
			loaded = min(hi+loadAhead, len(slots))
			p.load(slots[lo:loaded])
		}
		slices.SortFunc(slots[lo:hi], func(a, b uint64) int { return p.compare(p.record(a), p.record(b)) })
	}
	return slots
}

const (
	loadAhead = 64      // records
	manyTies  = 1 << 21 // from so many slots on, an eighth share their tag
)

// pack appends to a piece as many records as fit, and one at least. It returns the slots of the others.
func (p *pending) pack(piece []byte, slots []uint64) (filled []byte, rest []uint64) {
	for k, slot := range slots {
		if k%loadAhead == 0 {
			p.load(slots[k:min(k+loadAhead, len(slots))])
		}
		r := p.record(slot)
		bytes := element.BytesIn(r[:p.size(r[0])])
		if k > 0 && len(piece)+len(bytes) > cap(piece) {
			return piece, slots[k:]
		}
		piece = append(piece, bytes...)
	}
	return piece, nil
}

func (p *pending) reset() {
	discard(p.slots)
	for _, chunk := range p.chunks {
		discard(chunk)
	}
	*p = pending{format: p.format, merge: p.merge}
}

// discard gives the system the pages of large memory that is of no further use. The collector would take its time.
func discard(words []uint64) {
	if len(words) >= largestChunk/2 {
		buffer.Discard(element.BytesIn(words))
	}
}

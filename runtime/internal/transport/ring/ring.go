// Package ring owns a one-way byte stream in memory that two processes share.
//
// The stream is a sequence of slots, one cache line each. A slot holds a few
// bytes itself, and may refer to more in a bulk area. Its first word, written
// last, says that it is full, so a short message costs the reader one cache
// miss and the writer none of the reader's lines.
package ring

import (
	"errors"
	"runtime"
	"sync/atomic"
	"unsafe"
)

const (
	lineSize = 64

	// InlineSize is how much of the stream a slot itself holds.
	InlineSize = lineSize - 8

	// chunkSize is small enough for the reader to copy one chunk while the
	// writer copies the next.
	chunkSize = 32 << 10

	// bulkPerSlot is the proportion of the two areas.
	bulkPerSlot = 1 << 10

	// The reader reports short slots in batches of this many.
	reportEvery = 8
)

// MinCapacity is the smallest bulk area.
const MinCapacity = 2 * reportEvery * bulkPerSlot

// ErrCorrupt means that the shared memory does not hold a ring.
var ErrCorrupt = errors.New("the shared-memory ring is corrupt")

// signals has each group of words on its own pair of lines, since processors
// fetch lines in pairs.
type signals struct {
	consumed atomic.Uint64 // a cursor
	_        [2*lineSize - 8]byte
	// Each is set by the end that wants to be woken, and cleared by the end that will do it.
	readerAsleep, writerAsleep atomic.Bool
	_                          [2*lineSize - 8]byte
}

type slot struct {
	word   atomic.Uint64 // its number plus one, above its bulk length, above its inline length
	inline [InlineSize]byte
}

// A cursor counts slots and bulk bytes from the start. Both wrap.
type cursor struct{ slot, bulk uint32 }

func (c cursor) pack() uint64 { return uint64(c.slot)<<32 | uint64(c.bulk) }

func unpack(word uint64) cursor { return cursor{uint32(word >> 32), uint32(word)} }

func (c *cursor) advance(bulk int) {
	c.slot++
	c.bulk += uint32(bulk+lineSize-1) &^ (lineSize - 1)
}

// end is what the writer and the reader have in common.
type end struct {
	signals *signals
	slots   []slot
	bulk    []byte
	at      cursor
}

// Size returns the bytes of memory that a ring takes. capacity is a power of two.
func Size(capacity int) int {
	return int(unsafe.Sizeof(signals{})) + capacity/bulkPerSlot*lineSize + capacity
}

func newEnd(memory []byte, capacity int) end {
	memory = memory[:Size(capacity)]
	return end{
		signals: (*signals)(unsafe.Pointer(&memory[0])),
		slots:   unsafe.Slice((*slot)(unsafe.Pointer(&memory[unsafe.Sizeof(signals{})])), capacity/bulkPerSlot),
		bulk:    memory[len(memory)-capacity:],
	}
}

func (e *end) slot() *slot { return &e.slots[e.at.slot&uint32(len(e.slots)-1)] }

// bulkAhead is the bulk area from the cursor to its end.
func (e *end) bulkAhead() []byte { return e.bulk[e.at.bulk&uint32(len(e.bulk)-1):] }

// A Writer is one end of a ring, for one goroutine at a time.
type Writer struct {
	end
	consumed cursor // as last seen
	fence    atomic.Uint32
}

// NewWriter returns the writer of memory, which is zeroed and aligned to a cache line.
func NewWriter(memory []byte, capacity int) *Writer { return &Writer{end: newEnd(memory, capacity)} }

// Write writes as much as fits of head and then body, and returns how much.
// head has at most InlineSize bytes.
func (w *Writer) Write(head, body []byte) (n int) {
	for len(head)+len(body) > 0 {
		short := len(head)+len(body) <= InlineSize
		room := w.room(short)
		if room == 0 {
			w.consumed = unpack(w.signals.consumed.Load())
			if room = w.room(short); room == 0 {
				break
			}
		}
		s := w.slot()
		inline, bulk := len(head), 0
		if short {
			inline += copy(s.inline[inline:], body)
			body = nil
		} else {
			bulk = copy(w.bulkAhead(), body[:min(len(body), room, chunkSize)])
			body = body[bulk:]
		}
		copy(s.inline[:], head)
		w.publish(s, inline, bulk)
		head, n = nil, n+inline+bulk
	}
	return n
}

// Reserve returns the next slot's bytes for the caller to fill and Commit, or
// nil if Write would have to look for room.
func (w *Writer) Reserve() *[InlineSize]byte {
	if int(w.at.slot-w.consumed.slot) >= len(w.slots) {
		return nil
	}
	return &w.slot().inline
}

// Commit writes the first n bytes of the reserved slot.
func (w *Writer) Commit(n int) { w.publish(w.slot(), n, 0) }

func (w *Writer) publish(s *slot, inline, bulk int) {
	word := uint64(w.at.slot+1)<<32 | uint64(bulk)<<8 | uint64(inline)
	if runtime.GOARCH == "amd64" {
		// Stores are seen in order here, so a plain one will do. It reaches the
		// line together with the bytes, where an atomic one comes late enough
		// for the polling reader to have taken the line back.
		*(*uint64)(unsafe.Pointer(&s.word)) = word
		w.fence.Add(1) // before MustWake reads
	} else {
		s.word.Store(word)
	}
	w.at.advance(bulk)
}

// room returns the bytes that the next slot can carry, by the last sight of the reader.
func (w *Writer) room(short bool) int {
	switch {
	case int(w.at.slot-w.consumed.slot) >= len(w.slots):
		return 0
	case short:
		return InlineSize
	}
	return max(0, len(w.bulk)-int(w.at.bulk-w.consumed.bulk))
}

// Sleep asks to be woken when there is more room. The caller must try to write once more.
func (w *Writer) Sleep() { w.signals.writerAsleep.Store(true) }

// MustWake reports, after a write, whether the reader has asked to be woken.
func (w *Writer) MustWake() bool { return claim(&w.signals.readerAsleep) }

func claim(asleep *atomic.Bool) bool { return asleep.Load() && asleep.Swap(false) }

// A Reader is the other end.
type Reader struct {
	end
	peeked int // the bulk bytes of the slot at the cursor
}

// NewReader returns the reader of the memory that a Writer has.
func NewReader(memory []byte, capacity int) *Reader { return &Reader{end: newEnd(memory, capacity)} }

// Ready reports whether there is a slot to read.
func (r *Reader) Ready() bool { return uint32(r.slot().word.Load()>>32) == r.at.slot+1 }

// Peek returns the two runs of bytes in the slot that is Ready.
func (r *Reader) Peek() (inline, bulk []byte, err error) {
	s := r.slot()
	word, ahead := uint32(s.word.Load()), r.bulkAhead()
	if word&0xff > InlineSize || int(word>>8) > len(ahead) {
		return nil, nil, ErrCorrupt
	}
	r.peeked = int(word >> 8)
	return s.inline[:word&0xff], ahead[:r.peeked], nil
}

// Advance gives back the slot that Peek returned, and reports whether the
// writer has asked to be woken.
func (r *Reader) Advance() (mustWake bool) {
	r.at.advance(r.peeked)
	if r.peeked == 0 && r.at.slot%reportEvery != 0 {
		return false
	}
	r.signals.consumed.Store(r.at.pack())
	return claim(&r.signals.writerAsleep)
}

// Sleep asks to be woken by the next write. The caller must check Ready once more.
func (r *Reader) Sleep() {
	if !r.signals.readerAsleep.Load() {
		r.signals.readerAsleep.Store(true)
	}
}

package reduce

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/lookup"
)

// A Set is a rank's reducers and vectors. One round of messages combines all that
// are pending, so consecutive Takes share it.
type Set struct {
	// InBlock reports whether a thread is running, as one must be for a Put.
	InBlock func() bool

	// Round is the latest round of messages. While the set is Combining, until Commit, no thread may Put.
	Round     Round
	Combining bool

	all       lookup.Weak[member]
	filling   []*member // in this block
	pending   []*member
	unsettled bool
	muted     bool
	saved     [][]byte // while it is muted, the partial results of those that are filling
}

// A Round carries the partial results between the ranks.
type Round interface {
	// Advance goes on as far as it can without waiting, or else to the end.
	Advance(wait bool)
}

// A member is what a Set knows of a reducer or a vector, whatever its type.
type member struct {
	ID uint64 // the same on all ranks

	set     *Set
	pending bool // it has a partial result
	partial partial
	drain   func() // at the end of a block in which it was put to
}

func (m *member) join(s *Set, id uint64, p partial, drain func()) {
	*m = member{ID: id, set: s, partial: p, drain: drain}
	s.all.Add(id, m)
}

func (m *member) checkInBlock() {
	if !m.set.InBlock() {
		panic(errors.New("par: Put must be called inside a block"))
	}
}

func (m *member) startFilling() {
	if m.set.Combining {
		panic(errors.New("par: a Put has come between the start of a Take and its end; report this as a bug in commopt"))
	} else if m.set.muted {
		m.set.saved = append(m.set.saved, bytes.Clone(m.partial.bytes()))
	}
	m.set.filling = append(m.set.filling, m)
	m.markPending()
}

func (m *member) markPending() {
	if !m.pending {
		m.pending = true
		m.set.pending = append(m.set.pending, m)
	}
}

// EndBlock brings the partial results up to date.
func (s *Set) EndBlock() {
	for k, m := range s.filling {
		if m.drain(); s.muted {
			m.partial.replace(s.saved[k])
		}
	}
	clear(s.filling)
	clear(s.saved)
	if s.filling, s.saved, s.unsettled, s.muted = s.filling[:0], s.saved[:0], true, false; s.Combining {
		s.Round.Advance(false)
	}
}

// Mute is EndBlock, and has the next one discard what is put until then.
func (s *Set) Mute() {
	s.EndBlock()
	s.muted = true
}

// Unsettled reports whether a block has run since the last Commit.
func (s *Set) Unsettled() bool { return s.unsettled }

// A message of partial results has, for each, its id, its length and its bytes.
const partialHeader = 16

// Encode returns a message of the partial results, after a header of so many bytes that the caller fills in.
func (s *Set) Encode(header int) *buffer.Buffer {
	size := 0
	for _, m := range s.pending {
		size += partialHeader + len(m.partial.bytes())
	}
	b, payload := element.WithHeader[byte](header, size)
	for _, m := range s.pending {
		state := m.partial.bytes()
		binary.LittleEndian.PutUint64(payload, m.ID)
		binary.LittleEndian.PutUint64(payload[8:], uint64(len(state)))
		payload = payload[partialHeader+copy(payload[partialHeader:], state):]
	}
	return b
}

// Merge takes in the partial results of another rank, which may be a lower one.
// If they are final, they replace this rank's.
func (s *Set) Merge(payload []byte, lower, final bool) {
	for len(payload) > 0 {
		id, size := binary.LittleEndian.Uint64(payload), binary.LittleEndian.Uint64(payload[8:])
		state := payload[partialHeader:][:size]
		payload = payload[partialHeader+size:]
		// One that has been collected here is never taken anywhere.
		if m := s.all.Find(id); m != nil {
			if final || !m.pending {
				m.partial.replace(state)
			} else {
				m.partial.merge(state, lower)
			}
			m.markPending()
		}
	}
}

// Commit adds the partial results, which are by now those of all ranks, to the totals.
func (s *Set) Commit() {
	for _, m := range s.pending {
		m.partial.commit()
		m.pending = false
	}
	clear(s.pending)
	s.pending, s.unsettled, s.Combining = s.pending[:0], false, false
}

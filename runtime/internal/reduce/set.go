package reduce

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/lookup"
)

// A Set is a rank's reducers and vectors. One round of messages combines all that
// are pending, so consecutive Takes share it.
type Set struct {
	// InBlock reports whether a thread is running, as one must be for a Put.
	InBlock func() bool

	// Round is set before the first Settle.
	Round Round

	all       lookup.Weak[member]
	filling   []*member // in this block
	pending   []*member
	unsettled bool // a block that may put has begun since the last round did
	combining bool // a round is under way, and no thread may Put
	forecast  forecast
	muted     bool
	saved     [][]byte // while it is muted, the partial results of those that are filling
}

// A Round carries the partial results between the ranks.
type Round interface {
	// Begin starts one at the latest step.
	Begin()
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

var errUnforeseen = errors.New("par: a block that was compiled to put nothing has made a Put; report this as a bug in commopt")

func (m *member) startFilling() {
	if m.set.combining {
		panic(errUnforeseen)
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

// BeginBlock notes a block that may put, or does not. It starts the round of a Take that is likely to come before the next Put.
func (s *Set) BeginBlock(site digest.Digest, puts bool) {
	if puts {
		s.Finish()
		s.forecast.put(site)
		s.unsettled = true
	} else if s.unsettled && s.forecast.pass() {
		s.begin()
	}
}

// Settle brings the totals of all reducers up to date, for a Take.
func (s *Set) Settle() {
	if s.forecast.take(); s.unsettled {
		s.begin()
	}
	if s.Finish(); len(s.pending) > 0 {
		panic(errUnforeseen)
	}
}

func (s *Set) begin() {
	s.EndBlock() // threads may have run ahead of theirs
	s.unsettled, s.combining = false, true
	s.Round.Begin()
	s.Round.Advance(false)
}

// StartsEarly reports whether the last Take came after a block that put nothing.
func (s *Set) StartsEarly() bool { return s.forecast.early }

// IsCombining reports whether a round is under way.
func (s *Set) IsCombining() bool { return s.combining }

// Finish completes that round, if there is one. All ranks do so at the same step.
func (s *Set) Finish() {
	if s.combining {
		s.Round.Advance(true)
		s.commit()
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
	if s.filling, s.saved, s.muted = s.filling[:0], s.saved[:0], false; s.combining {
		s.Round.Advance(false)
	}
}

// Mute is EndBlock, and has the next one discard what is put until then.
func (s *Set) Mute() {
	s.EndBlock()
	s.muted = true
}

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

// commit adds the partial results, which are by now those of all ranks, to the totals.
func (s *Set) commit() {
	for _, m := range s.pending {
		m.partial.commit()
		m.pending = false
	}
	clear(s.pending)
	s.pending, s.combining = s.pending[:0], false
}

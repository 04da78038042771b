package protocol

import "slices"

// An entry is this rank's part in a fence.
type entry struct {
	Arrival
	missing int // replies
}

// A Ticket is what the body gets for entering a fence.
type Ticket struct {
	Fence  uint64
	Notice int    // names the fence to Replied; it is small, and never 0
	Behind uint64 // a fence that must be complete before the body goes on
}

// Enter is the body's arrival at the next fence, whose messages will have a tag.
// If replies are missing, the rank's entry counts only when Replied has told of
// them all, so that the body's work hides the fence too. The machine refers to v
// until then.
func (m *Machine[A, M]) Enter(out *Actions[A, M], v Verdict, tag, missing int) Ticket {
	m.entered++
	m.coverLeases(m.entered)
	if own := (Arrival{m.rank, m.now, m.entered, tag, v}); missing == 0 && len(m.entries) == 0 {
		m.FenceUp(out, own)
	} else {
		m.entries = append(m.entries, entry{own, missing})
	}
	return Ticket{m.entered, m.notice(m.entered), max(m.entered, m.openFences) - m.openFences}
}

// Replied is the arrival of n of the replies that an entry waits for.
func (m *Machine[A, M]) Replied(out *Actions[A, M], notice, n int) {
	k := slices.IndexFunc(m.entries, func(e entry) bool { return m.notice(e.Fence) == notice })
	m.entries[k].missing -= n
	// Entries go in order, since a complete fence must imply the earlier ones.
	for len(m.entries) > 0 && m.entries[0].missing == 0 {
		m.FenceUp(out, m.entries[0].Arrival)
		m.entries = slices.Delete(m.entries, 0, 1)
	}
}

// notice tells apart the fences that can be open at once.
func (m *Machine[A, M]) notice(fence uint64) int { return 1 + int(fence%(4*m.openFences)) }

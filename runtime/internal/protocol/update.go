package protocol

import "slices"

// updates are a peer's changes to one array, which wait for a fence.
type updates[M any] struct {
	fence   uint64
	message M
}

// NextFence returns the number that this phase's updates must carry: that of the
// fence which will end it. It is the body's own.
func (m *Machine[A, M]) NextFence() uint64 { return m.entered + 1 }

// Updates is the arrival of a peer's updates, for the phase that a fence ends.
func (m *Machine[A, M]) Updates(out *Actions[A, M], from int, at Stamp, fence uint64, message M) {
	m.inbox = append(m.inbox, updates[M]{fence, message})
	out.add(Action[A, M]{Kind: Acknowledge, Peer: from, At: at, Message: message})
}

// Collect yields the updates of the fence that the body has just passed, in the order
// of their arrival. What a faster rank has sent for a later phase stays.
func (m *Machine[A, M]) Collect(yield func(M)) {
	m.inbox = slices.DeleteFunc(m.inbox, func(u updates[M]) bool {
		if u.fence == m.entered {
			yield(u.message)
		}
		return u.fence == m.entered
	})
}

package protocol

// A rank that only sends to a peer could run ahead without bound, with the
// messages piling up. Both count such one-way traffic, in the same order, and
// the receiver reports each window that it has consumed.

// messageOverhead makes empty messages count too.
const messageOverhead = 256

// An account is the one-way traffic with one peer, in bytes.
type account struct {
	spent, granted int64
	awaited        int64 // what granted must reach for the body to go on; 0 if it does not wait
	consumed       int64 // since the last grant to the peer
}

func (m *Machine[A, M]) account(peer int) *account {
	a := m.accounts[peer]
	if a == nil {
		a = new(account)
		m.accounts[peer] = a
	}
	return a
}

// Spend counts a message that the body has sent, and reports whether that must
// wait for Resume. It waits only for earlier messages, which the peer can consume
// without anything more from this rank.
func (m *Machine[A, M]) Spend(peer, bytes int) (wait bool) {
	a := m.account(peer)
	if due := a.spent - 2*m.window; due > a.granted {
		a.awaited = due
	}
	a.spent += int64(bytes + messageOverhead)
	return a.awaited > 0
}

// Consume counts a message that the body has received.
func (m *Machine[A, M]) Consume(out *Actions[A, M], peer, bytes int) {
	a := m.account(peer)
	for a.consumed += int64(bytes + messageOverhead); a.consumed >= m.window; a.consumed -= m.window {
		out.add(Action[A, M]{Kind: Credit, Peer: peer})
	}
}

// Credit is the arrival of a peer's Credit.
func (m *Machine[A, M]) Credit(out *Actions[A, M], from int) {
	a := m.account(from)
	if a.granted += m.window; a.awaited > 0 && a.granted >= a.awaited {
		a.awaited = 0
		out.add(Action[A, M]{Kind: Resume})
	}
}

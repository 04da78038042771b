package protocol

// A Lease is the right of other ranks to read something until a fence is
// complete. The zero value is one that has never been granted.
type Lease struct {
	unfenced bool
	fence    uint64
}

// Fence returns the fence after which no rank uses l, or false if the body has yet
// to enter that. It is the body's own.
func (l *Lease) Fence() (number uint64, entered bool) { return l.fence, !l.unfenced }

// A hold keeps what a lease is part of from the collector, while other ranks may read it.
type hold struct {
	lease *Lease
	until uint64 // a fence
}

// Grant has the next fence cover l. Every rank does so at the same step, whether
// or not it has asked for anything. It is the body's own.
func (m *Machine[A, M]) Grant(l *Lease) {
	if !l.unfenced {
		l.unfenced = true
		m.unfenced = append(m.unfenced, l)
	}
}

// Unfenced reports whether a lease needs a fence. It is the body's own.
func (m *Machine[A, M]) Unfenced() bool { return len(m.unfenced) > 0 }

func (m *Machine[A, M]) coverLeases(fence uint64) {
	for _, l := range m.unfenced {
		*l = Lease{fence: fence}
		m.held = append(m.held, hold{l, fence})
	}
	clear(m.unfenced)
	m.unfenced = m.unfenced[:0]
}

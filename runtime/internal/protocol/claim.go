package protocol

// A Claim is the right of other ranks to read something until a fence is
// complete. The zero value is one that nobody has staked.
type Claim struct {
	unfenced bool
	fence    uint64
}

// Fence returns the fence after which no rank uses c, or false if the body has yet
// to enter that. It is the body's own.
func (c *Claim) Fence() (number uint64, entered bool) { return c.fence, !c.unfenced }

// A hold keeps what a claim is part of from the collector, while other ranks may read it.
type hold struct {
	claim *Claim
	until uint64 // a fence
}

// Stake has the next fence cover c. Every rank does so at the same step, whether
// or not it has asked for anything. It is the body's own.
func (m *Machine[A, M]) Stake(c *Claim) {
	if !c.unfenced {
		c.unfenced = true
		m.unfenced = append(m.unfenced, c)
	}
}

// Unfenced reports whether a claim needs a fence. It is the body's own.
func (m *Machine[A, M]) Unfenced() bool { return len(m.unfenced) > 0 }

func (m *Machine[A, M]) coverClaims(fence uint64) {
	for _, c := range m.unfenced {
		*c = Claim{fence: fence}
		m.held = append(m.held, hold{c, fence})
	}
	clear(m.unfenced)
	m.unfenced = m.unfenced[:0]
}

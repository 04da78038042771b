package protocol

import "slices"

// A fence is a barrier that nobody has to wait at. The handlers pass it up and
// down a wide tree while the bodies go on.
type fence struct {
	Verdict
	arrived []member // this rank and its children
}

type member struct {
	rank int
	at   Stamp
}

// A Verdict is what each rank brings to a fence and, merged, what all learn from it.
type Verdict struct {
	Alive   bool     // some thread goes on to another phase
	Written []uint64 // the arrays with logged updates; once merged, distinct and ascending
}

// An Arrival says that a rank and all those beneath it have entered a fence.
type Arrival struct {
	From    int
	At      Stamp
	Fence   uint64
	Tag     int
	Verdict Verdict
}

// FenceUp is the arrival of a child's FenceUp.
func (m *Machine[A, M]) FenceUp(out *Actions[A, M], a Arrival) {
	f := m.fence(a.Fence)
	f.arrived = append(f.arrived, member{a.From, a.At})
	f.Alive = f.Alive || a.Verdict.Alive
	f.Written = append(f.Written, a.Verdict.Written...)
	if child, found := f.dissenter(m.rank); found {
		out.add(Action[A, M]{Kind: Dispute, Peer: child})
		return
	}
	if first, end := m.children(); len(f.arrived) < 1+end-first {
		return
	}
	slices.Sort(f.Written)
	f.Written = slices.Compact(f.Written)
	if m.rank == 0 {
		m.FenceDown(out, a.Fence, a.Tag, f.Verdict)
	} else {
		out.add(Action[A, M]{Kind: FenceUp, Peer: m.parent(), At: a.At, Fence: a.Fence, Tag: a.Tag, Verdict: out.keep(f.Verdict)})
	}
	delete(m.fences, a.Fence)
	m.spare = append(m.spare, f)
}

// FenceDown is the arrival of the parent's FenceDown. It implies all earlier
// fences, which every rank entered before this one, and whose news it may pass.
func (m *Machine[A, M]) FenceDown(out *Actions[A, M], number uint64, tag int, v Verdict) {
	v = out.keep(v)
	for child, end := m.children(); child < end; child++ {
		out.add(Action[A, M]{Kind: FenceDown, Peer: child, Fence: number, Tag: tag, Verdict: v})
	}
	if number > m.complete {
		m.complete, m.verdict = number, Verdict{v.Alive, append(m.verdict.Written[:0], v.Written...)}
		m.held = slices.DeleteFunc(m.held, func(h hold) bool { return h.until <= number })
		// This comes last: a body that goes on may end, and its children would never hear.
		out.add(Action[A, M]{Kind: Complete, Fence: number})
	}
}

// Verdict returns that of the latest complete fence. It lasts until the body enters another.
func (m *Machine[A, M]) Verdict() Verdict { return m.verdict }

// HoldingUp returns the neighbours in the tree that a fence has yet to hear from.
func (m *Machine[A, M]) HoldingUp(number uint64) (peers []int) {
	f := m.fences[number]
	if f == nil {
		return []int{m.parent()}
	}
	for child, end := m.children(); child < end; child++ {
		if f.find(child) < 0 {
			peers = append(peers, child)
		}
	}
	return peers
}

func (m *Machine[A, M]) parent() int { return max(m.rank-1, 0) / m.fanOut }

func (m *Machine[A, M]) children() (first, end int) {
	first = min(m.rank*m.fanOut+1, m.size)
	return first, min(first+m.fanOut, m.size)
}

// fence opens one for the first to arrive, which may be a child.
func (m *Machine[A, M]) fence(number uint64) *fence {
	f := m.fences[number]
	if f != nil {
		return f
	}
	if last := len(m.spare) - 1; last >= 0 {
		f, m.spare = m.spare[last], m.spare[:last]
		*f = fence{Verdict{Written: f.Written[:0]}, f.arrived[:0]}
	} else {
		f = new(fence)
	}
	m.fences[number] = f
	return f
}

func (f *fence) find(rank int) int {
	return slices.IndexFunc(f.arrived, func(a member) bool { return a.rank == rank })
}

// dissenter returns a child that entered at another step than self.
func (f *fence) dissenter(self int) (child int, found bool) {
	if k := f.find(self); k >= 0 {
		for _, a := range f.arrived {
			if a.at != f.arrived[k].at {
				return a.rank, true
			}
		}
	}
	return 0, false
}

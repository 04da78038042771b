package protocol

import "slices"

// An Array is the protocol's record of this rank's part of a distributed array.
// The caller provides it, as a field of its own record.
type Array[A any] struct {
	Readers Lease
	value   A
	version uint64
}

// Version returns how often a has been published. It is the body's own.
func (a *Array[A]) Version() uint64 { return a.version }

// A Request asks an owner for elements at one version.
type Request[M any] struct {
	From           int
	At             Stamp
	Array, Version uint64
	Message        M
}

// Create makes an array known, by an id that is the same on all ranks. The
// machine keeps it from the collector only while other ranks have a lease on it.
func (m *Machine[A, M]) Create(out *Actions[A, M], id uint64, a *Array[A], value A) {
	a.value = value
	m.arrays.Add(id, a)
	m.answerEarly(out)
}

// Find returns the array with an id, unless it is gone or yet to be made.
func (m *Machine[A, M]) Find(id uint64) (value A, ok bool) {
	if a := m.arrays.Find(id); a != nil {
		return a.value, true
	}
	return value, false
}

// Publish makes what the body has written the next version. The body must have
// waited for the fence of a.Readers before it wrote.
func (m *Machine[A, M]) Publish(out *Actions[A, M], a *Array[A]) {
	a.version++
	m.answerEarly(out)
}

// Request is the arrival of a request.
func (m *Machine[A, M]) Request(out *Actions[A, M], r Request[M]) {
	if !m.answer(out, r) {
		m.early = append(m.early, r)
	}
}

func (m *Machine[A, M]) answerEarly(out *Actions[A, M]) {
	if len(m.early) > 0 {
		m.early = slices.DeleteFunc(m.early, func(r Request[M]) bool { return m.answer(out, r) })
	}
}

// answer reports false if r's time has yet to come. By rule 3 its time cannot
// have passed, unless the ranks disagree.
func (m *Machine[A, M]) answer(out *Actions[A, M], r Request[M]) bool {
	switch a := m.arrays.Find(r.Array); {
	case m.Contradicts(r.At) || a != nil && a.version > r.Version:
		out.add(Action[A, M]{Kind: Dispute, Peer: r.From, Message: r.Message})
	case a != nil && a.version == r.Version:
		out.add(Action[A, M]{Kind: Answer, Peer: r.From, At: r.At, Array: a.value, Message: r.Message})
	default:
		return false
	}
	return true
}

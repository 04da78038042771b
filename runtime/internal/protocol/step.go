package protocol

import "github.com/commopt/commopt/runtime/internal/digest"

// A Stamp counts a rank's collective steps and digests their arguments. Every
// message carries one, so ranks notice when they have parted ways. A reply has
// the stamp of its request.
type Stamp struct {
	Seq   uint64
	Print digest.Digest
}

// Remembered is how many steps a rank can look back.
const Remembered = 128

// Step is something that the body does on every rank, with the same arguments.
func (m *Machine[A, M]) Step(out *Actions[A, M], args digest.Digest) {
	m.now = Stamp{m.now.Seq + 1, m.now.Print.With(uint64(args))}
	m.history[m.now.Seq%Remembered] = m.now
	m.answerEarly(out)
}

// Now returns the stamp of the latest step. It is the body's own.
func (m *Machine[A, M]) Now() Stamp { return m.now }

// Contradicts reports whether this rank has been at theirs' step with another print.
func (m *Machine[A, M]) Contradicts(theirs Stamp) bool {
	mine := m.history[theirs.Seq%Remembered]
	return mine.Seq == theirs.Seq && mine != theirs
}

// History returns the steps that this rank remembers, each in the words of describe.
func (m *Machine[A, M]) History(describe func(seq uint64) string) (h History) {
	for seq := max(m.now.Seq, Remembered) - Remembered + 1; seq <= m.now.Seq; seq++ {
		h = append(h, pastStep{m.history[seq%Remembered], describe(seq)})
	}
	return h
}

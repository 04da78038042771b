package reduce

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
)

// A partial is the result of what has been put since the last round.
type partial interface {
	// bytes returns it as it travels.
	bytes() []byte
	// replace makes it that of another rank.
	replace(other []byte)
	// merge combines it with that of another rank, whose operands may come first.
	merge(other []byte, otherFirst bool)
	// commit adds it to the total, and empties it.
	commit()
}

// A Fold is a partial of some type of value.
type Fold interface {
	partial
	// add folds in some values, and may overwrite them.
	add(element.Items)
	// take stores the total, and empties it.
	take(into unsafe.Pointer)
}

// A monoid is a fold whose state, of type S, holds no pointers.
type monoid[T, S any] struct {
	identity, part, other, total S
	committed                    bool

	accumulate func(*S, []T) // may overwrite the values
	combine    func(into, later *S)
	result     func(*S) T
}

func (m *monoid[T, S]) bytes() []byte { return element.BytesOf(&m.part) }

func (m *monoid[T, S]) add(values element.Items) { m.accumulate(&m.part, element.As[T](values)) }

func (m *monoid[T, S]) replace(other []byte) { copy(element.BytesOf(&m.part), other) }

// merge keeps the operands in rank order, so that both partners get the same
// bits even from an operation that is not quite commutative.
func (m *monoid[T, S]) merge(other []byte, otherFirst bool) {
	copy(element.BytesOf(&m.other), other)
	if otherFirst {
		m.part, m.other = m.other, m.part
	}
	m.combine(&m.part, &m.other)
}

func (m *monoid[T, S]) commit() {
	if m.committed {
		m.combine(&m.total, &m.part)
	} else {
		m.total = m.part
	}
	m.part, m.committed = m.identity, true
}

func (m *monoid[T, S]) take(into unsafe.Pointer) {
	if !m.committed {
		m.total = m.identity
	}
	m.committed = false
	*(*T)(into) = m.result(&m.total)
}

// plain returns the fold whose state is its result.
func plain[T any](identity T, accumulate func(T, []T) T) *monoid[T, [1]T] {
	return &monoid[T, [1]T]{
		identity:   [1]T{identity},
		part:       [1]T{identity},
		accumulate: func(s *[1]T, values []T) { s[0] = accumulate(s[0], values) },
		combine:    func(into, later *[1]T) { into[0] = accumulate(into[0], later[:]) },
		result:     func(s *[1]T) T { return s[0] },
	}
}

// Of returns the fold of an associative and commutative operation.
func Of[T any](identity T, op func(a, b T) T) Fold {
	return plain(identity, func(result T, values []T) T {
		for _, v := range values {
			result = op(result, v)
		}
		return result
	})
}

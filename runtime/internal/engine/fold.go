package engine

import (
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/exact"
	"github.com/commopt/commopt/runtime/internal/number"
)

// A monoid is a fold whose state, of type S, holds no pointers.
type monoid[T, S any] struct {
	identity, part, other, total S
	committed                    bool

	accumulate func(*S, []T) // may overwrite the values
	combine    func(into, later *S)
	result     func(*S) T
}

func (m *monoid[T, S]) bytes() []byte            { return element.BytesOf(&m.part) }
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
func plain[T any](identity T, accumulate func(T, []T) T) fold {
	return &monoid[T, [1]T]{
		identity:   [1]T{identity},
		part:       [1]T{identity},
		accumulate: func(s *[1]T, values []T) { s[0] = accumulate(s[0], values) },
		combine:    func(into, later *[1]T) { into[0] = accumulate(into[0], later[:]) },
		result:     func(s *[1]T) T { return s[0] },
	}
}

// NewReducer returns a reducer for an associative and commutative operation.
func NewReducer[T any](w *World, identity T, op func(a, b T) T) *Reducer[T] {
	return newReducer[T](w, "NewReducer", plain(identity, func(result T, values []T) T {
		for _, v := range values {
			result = op(result, v)
		}
		return result
	}))
}

// NewSum returns a reducer that adds without rounding.
func NewSum[T number.Number](w *World) *Reducer[T] {
	return newReducer[T](w, "NewSum", sumOf(reflect.TypeFor[T]()))
}

// sumOf is neither generic nor inlined, so that no other package compiles all these again.
//
//go:noinline
func sumOf(t reflect.Type) fold {
	switch t.Kind() {
	case reflect.Float32:
		return realSum[float32]((*exact.Sum).Float32)
	case reflect.Float64:
		return realSum[float64]((*exact.Sum).Float64)
	case reflect.Complex64:
		return complexSum[complex64]((*exact.Sum).Float32)
	case reflect.Complex128:
		return complexSum[complex128]((*exact.Sum).Float64)
	}
	switch t.Size() {
	case 1:
		return wrappingSum[uint8]()
	case 2:
		return wrappingSum[uint16]()
	case 4:
		return wrappingSum[uint32]()
	}
	return wrappingSum[uint64]()
}

func wrappingSum[T number.Integer]() fold {
	return plain(0, func(sum T, values []T) T {
		for _, v := range values {
			sum += v
		}
		return sum
	})
}

func realSum[T any, F float32 | float64](round func(*exact.Sum) F) fold {
	return &monoid[T, exact.Sum]{
		accumulate: func(s *exact.Sum, values []T) {
			if element.SizeOf[F]() == 8 {
				s.Consume(element.Recast[float64](values))
				return
			}
			consumeWidened(s, element.Recast[F](values), 1)
		},
		combine: (*exact.Sum).Merge,
		result:  func(s *exact.Sum) T { return element.Recast[T]([]F{round(s)})[0] },
	}
}

func complexSum[T any, F float32 | float64](round func(*exact.Sum) F) fold {
	return &monoid[T, [2]exact.Sum]{
		accumulate: func(s *[2]exact.Sum, values []T) {
			if len(values) > 0 {
				parts := unsafe.Slice(&element.Recast[F](values)[0], 2*len(values))
				consumeWidened(&s[0], parts, 2)
				consumeWidened(&s[1], parts[1:], 2)
			}
		},
		combine: func(into, later *[2]exact.Sum) {
			into[0].Merge(&later[0])
			into[1].Merge(&later[1])
		},
		result: func(s *[2]exact.Sum) T { return element.Recast[T]([][2]F{{round(&s[0]), round(&s[1])}})[0] },
	}
}

// consumeWidened adds every step-th of the values to s.
func consumeWidened[F float32 | float64](s *exact.Sum, values []F, step int) {
	terms := element.Pooled[float64]{}
	terms.Resize((len(values) + step - 1) / step)
	for k := range terms.Items {
		terms.Items[k] = float64(values[k*step])
	}
	s.Consume(terms.Items)
	terms.Release()
}

// NewMin returns a reducer for the least value.
func NewMin[T number.Ordered](w *World) *Reducer[T] {
	_, greatest := number.Extremes[T]()
	return newReducer[T](w, "NewMin", plain(greatest, func(least T, values []T) T {
		for _, v := range values {
			least = min(least, v)
		}
		return least
	}))
}

// NewMax returns a reducer for the greatest value.
func NewMax[T number.Ordered](w *World) *Reducer[T] {
	least, _ := number.Extremes[T]()
	return newReducer[T](w, "NewMax", plain(least, func(greatest T, values []T) T {
		for _, v := range values {
			greatest = max(greatest, v)
		}
		return greatest
	}))
}

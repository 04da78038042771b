package reduce

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/exact"
	"github.com/commopt/commopt/runtime/internal/number"
)

// A Vector is some sums that do not round.
type Vector[T number.Number] struct {
	member
	n      int
	open   int // n once a thread of this block has put, and otherwise 0
	kind   reflect.Kind
	floats *exactSums // by component; nil for integers
	whole  *integerSums[T]
}

// NewVector adds n sums to a set.
func NewVector[T number.Number](set *Set, id uint64, n int) *Vector[T] {
	s := &Vector[T]{n: n, kind: reflect.TypeFor[T]().Kind()}
	var p partial
	switch s.kind {
	case reflect.Float32, reflect.Float64:
		s.floats = &exactSums{part: make([]exact.Sum, n)}
		p = s.floats
	case reflect.Complex64, reflect.Complex128:
		s.floats = &exactSums{part: make([]exact.Sum, 2*n)}
		p = s.floats
	default:
		s.whole = &integerSums[T]{make([]T, n), make([]T, n)}
		p = s.whole
	}
	s.join(set, id, p, func() { s.open = 0 })
	return s
}

func (s *Vector[T]) begin(k int) {
	if s.checkInBlock(); uint(k) >= uint(s.n) {
		panic(fmt.Errorf("par: index %d out of range with length %d", k, s.n))
	}
	s.open = s.n
	s.startFilling()
}

// Len returns the number of sums.
func (s *Vector[T]) Len() int { return s.n }

// Put adds v to the k-th sum.
func (s *Vector[T]) Put(k int, v T) {
	if uint(k) >= uint(s.open) {
		s.begin(k)
	}
	switch at := unsafe.Pointer(&v); s.kind {
	case reflect.Float64:
		s.floats.part[k].Add(*(*float64)(at))
	case reflect.Float32:
		s.floats.part[k].Add(float64(*(*float32)(at)))
	case reflect.Complex128:
		s.floats.addComplex(k, *(*complex128)(at))
	case reflect.Complex64:
		s.floats.addComplex(k, complex128(*(*complex64)(at)))
	default:
		s.whole.part[k] += v
	}
}

// Take returns the committed sums, rounded, and empties them.
func (s *Vector[T]) Take() []T {
	results := make([]T, s.n)
	switch s.kind {
	case reflect.Float64, reflect.Complex128:
		takeRounded(s.floats, results, (*exact.Sum).Float64)
	case reflect.Float32, reflect.Complex64:
		takeRounded(s.floats, results, (*exact.Sum).Float32)
	default:
		copy(results, s.whole.total)
		clear(s.whole.total)
	}
	return results
}

type integerSums[T number.Number] struct{ part, total []T }

func (s *integerSums[T]) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s.part))), len(s.part)*element.SizeOf[T]())
}

func (s *integerSums[T]) replace(other []byte) { copy(s.bytes(), other) }

func (s *integerSums[T]) merge(other []byte, _ bool) {
	var v T // since other need not be aligned
	for k := range s.part {
		other = other[copy(element.BytesOf(&v), other):]
		s.part[k] += v
	}
}

func (s *integerSums[T]) commit() {
	for k, v := range s.part {
		s.total[k] += v
	}
	clear(s.part)
}

// exactSums keeps its total packed, which is a small fraction of the size.
type exactSums struct {
	part   []exact.Sum
	packed []byte // part, if it is not empty
	total  []byte // empty for zeros
}

func (s *exactSums) addComplex(k int, v complex128) {
	s.part[2*k].Add(real(v))
	s.part[2*k+1].Add(imag(v))
}

// bytes is called in a round only, where no Put can outdate packed.
func (s *exactSums) bytes() []byte {
	if len(s.packed) == 0 {
		for k := range s.part {
			s.packed = s.part[k].Pack(s.packed)
		}
	}
	return s.packed
}

func (s *exactSums) replace(other []byte) {
	clear(s.part)
	s.merge(other, false)
}

func (s *exactSums) merge(other []byte, _ bool) {
	for k := 0; len(other) > 0; k++ {
		other, s.packed = s.part[k].AddPacked(other), s.packed[:0]
	}
}

func (s *exactSums) commit() {
	s.merge(s.total, false)
	s.total, s.packed = s.bytes(), s.total[:0]
	clear(s.part)
}

func takeRounded[T any, F float32 | float64](s *exactSums, results []T, round func(*exact.Sum) F) {
	components, packed := unsafe.Slice((*F)(unsafe.Pointer(unsafe.SliceData(results))), len(s.part)), s.total
	// After a round, part is all zeros and free for use.
	for k := 0; len(packed) > 0; k++ {
		packed = s.part[k].AddPacked(packed)
		components[k], s.part[k] = round(&s.part[k]), exact.Sum{}
	}
	s.total = s.total[:0]
}

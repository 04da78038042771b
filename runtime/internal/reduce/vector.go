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
	// Once a thread of this block has put, there may be Cells for adding integers to, or
	// Queues for other terms to wait in. Put takes a term that has neither, or finds no room.
	Cells  []T
	Queues [][]T
	Put    func(k int, v T)

	member
	n       int
	filling bool
	kind    reflect.Kind
	floats  *exactSums // by component; nil for integers
	whole   *integerSums[T]
	queues  [][]T
}

// A batch of terms is added much sooner than each alone. With more sums than
// mostQueues, their queues would not stay in the cache.
const queueLength, mostQueues = 128, 1 << 10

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
	s.Put = s.put
	s.join(set, id, p, s.drain)
	return s
}

// Len returns the number of sums.
func (s *Vector[T]) Len() int { return s.n }

func (s *Vector[T]) put(k int, v T) {
	if !s.filling {
		s.begin()
	}
	if uint(k) >= uint(s.n) {
		panic(fmt.Errorf("par: index %d out of range with length %d", k, s.n))
	}
	if s.whole != nil {
		s.Cells[k] += v
		return
	}
	if s.Queues != nil {
		s.flush(k)
	}
	switch at := unsafe.Pointer(&v); s.kind {
	case reflect.Float64:
		s.floats.part[k].Add(*(*float64)(at))
	case reflect.Float32:
		s.floats.part[k].Add(float64(*(*float32)(at)))
	case reflect.Complex128:
		s.floats.addComplex(k, *(*complex128)(at))
	default:
		s.floats.addComplex(k, complex128(*(*complex64)(at)))
	}
}

func (s *Vector[T]) begin() {
	s.checkInBlock()
	s.startFilling()
	if s.whole != nil {
		s.Cells = s.whole.part
	} else if s.queues == nil && s.n <= mostQueues {
		s.queues = make([][]T, s.n)
		const apart = queueLength + 8 // or their ends would compete for a few sets of the cache
		terms := make([]T, s.n*apart)
		for k := range s.queues {
			s.queues[k] = terms[k*apart:][:0:queueLength]
		}
	}
	s.Queues, s.filling = s.queues, true
}

func (s *Vector[T]) flush(k int) {
	if q := s.Queues[k]; len(q) > 0 {
		s.floats.consume(k, s.kind, element.ItemsOf(q))
		s.Queues[k] = q[:0]
	}
}

func (s *Vector[T]) drain() {
	for k := range s.Queues {
		s.flush(k)
	}
	s.Cells, s.Queues, s.filling = nil, nil, false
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

// consume adds some terms of a kind to the k-th sum, and may overwrite them.
func (s *exactSums) consume(k int, kind reflect.Kind, terms element.Items) {
	switch kind {
	case reflect.Float64:
		s.part[k].Consume(element.As[float64](terms))
	case reflect.Float32:
		consumeWidened(&s.part[k], element.As[float32](terms))
	case reflect.Complex128:
		consumeComplex((*[2]exact.Sum)(s.part[2*k:]), element.As[[2]float64](terms))
	default:
		consumeComplex((*[2]exact.Sum)(s.part[2*k:]), element.As[[2]float32](terms))
	}
}

// bytes is called only where no Put can outdate packed before a merge empties it.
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

// Package sorting sorts a distributed array, stably.
//
// Each rank sorts its share by radix. The ranks then find exactly where the shares of the
// result begin, trade those stretches, and merge what they get. So a rank receives as many
// elements as it owns, whatever the keys are. Plain integers in a narrow range are only counted.
package sorting

import (
	"cmp"
	"errors"
	"math"
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// By sorts an array by a key, which it computes once for each element.
func By[T any, K cmp.Ordered](a *engine.Store[T], key func(T) K) {
	if key == nil {
		panic(errors.New("par: SortBy needs a key function, not nil"))
	}
	inRankOrder(a, "SortBy", func(l engine.Link, s *engine.Share) {
		values, kind := element.As[T](s.Data), reflect.TypeFor[K]().Kind()
		if kind != reflect.String {
			byImage(l, s.Bases(), values, func(v T) uint64 {
				k := key(v)
				return image(kind, unsafe.Pointer(&k))
			})
			return
		}
		keys := make([]K, len(values))
		for k, v := range values {
			keys[k] = key(v)
		}
		checkKeysWereLocal(l)
		byText(l, s.Bases(), run[string, T]{element.Recast[string](keys), values})
	})
}

// Plain sorts an array of numbers.
func Plain[T any](a *engine.Store[T]) {
	inRankOrder(a, "Sort", func(l engine.Link, s *engine.Share) { sortNumbers(l, s, reflect.TypeFor[T]().Kind()) })
}

// inRankOrder is a collective call in which sort overwrites a or, unless its shares lie in rank order, a copy whose shares do.
func inRankOrder[T any](a *engine.Store[T], what string, sort func(engine.Link, *engine.Share)) {
	s := &a.Share
	if !s.Contiguous() {
		s.Collective(what)
		s = &engine.NewArray[T](s.Domain().World().Dealt(layout.Deal{N: s.Len()})).Share
		collective.Copy(s, &a.Share)
	}
	s.Overwrite(what, s, func(l engine.Link) { sort(l, s) })
	if s != &a.Share {
		collective.Copy(&a.Share, s)
	}
}

func checkKeysWereLocal(l engine.Link) {
	if l.Now() != l.Stamp() {
		panic(errors.New("par: the key function of SortBy cannot use distributed data; put what it needs in the elements"))
	}
}

// A run is keys, and the values that go with them.
type run[K cmp.Ordered, T any] struct {
	keys   []K
	values []T
}

func (r run[K, T]) cut(lo, hi int) run[K, T] { return run[K, T]{r.keys[lo:hi], r.values[lo:hi]} }

func (r run[K, T]) copy(from run[K, T]) {
	copy(r.keys, from.keys)
	copy(r.values, from.values)
}

// borrow returns n items that are not zeroed. T has no pointers.
func borrow[T any](n int) (p element.Pooled[T]) {
	p.Resize(n)
	return p
}

// byImage sorts values by the unsigned numbers that stand for their keys.
func byImage[T any](l engine.Link, bases []int, values []T, imageOf func(T) uint64) {
	keys := borrow[uint64](len(values))
	defer keys.Release()
	for k, v := range values {
		keys.Items[k] = imageOf(v)
	}
	checkKeysWereLocal(l)
	byUnsigned(l, bases, run[uint64, T]{keys.Items, values})
}

func byUnsigned[U word, T any](l engine.Link, bases []int, r run[U, T]) {
	keys, values := borrow[U](len(r.keys)), borrow[T](len(r.keys))
	defer keys.Release()
	defer values.Release()
	spare := run[U, T]{keys.Items, values.Items}
	radix(r, spare, new([]int))
	redistribute(l, bases, r, spare)
}

func byText[T any](l engine.Link, bases []int, r run[string, T]) {
	order, values := textOrder(r.keys), borrow[T](len(r.keys))
	defer values.Release()
	spare := run[string, T]{make([]string, len(r.keys)), values.Items}
	for k, from := range order {
		spare.keys[k], spare.values[k] = r.keys[from], r.values[from]
	}
	r.copy(spare)
	redistribute(l, bases, r, spare)
}

// image returns an unsigned number for the number at p. Images are ordered as cmp.Compare orders the numbers.
func image(kind reflect.Kind, p unsafe.Pointer) uint64 {
	const sign = 1 << 63
	switch kind {
	case reflect.Int:
		return uint64(*(*int)(p)) ^ sign
	case reflect.Int8:
		return uint64(*(*int8)(p)) ^ sign
	case reflect.Int16:
		return uint64(*(*int16)(p)) ^ sign
	case reflect.Int32:
		return uint64(*(*int32)(p)) ^ sign
	case reflect.Int64:
		return uint64(*(*int64)(p)) ^ sign
	case reflect.Uint, reflect.Uintptr:
		return uint64(*(*uint)(p))
	case reflect.Uint8:
		return uint64(*(*uint8)(p))
	case reflect.Uint16:
		return uint64(*(*uint16)(p))
	case reflect.Uint32:
		return uint64(*(*uint32)(p))
	case reflect.Float32:
		return floatImage(float64(*(*float32)(p)))
	case reflect.Float64:
		return floatImage(*(*float64)(p))
	}
	return *(*uint64)(p)
}

func floatImage(x float64) uint64 {
	switch {
	case math.IsNaN(x):
		return 0
	case x == 0:
		return 1 << 63
	}
	return fromFloat(math.Float64bits(x))
}

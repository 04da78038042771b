package reduce

import (
	"reflect"
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/exact"
	"github.com/commopt/commopt/runtime/internal/number"
)

// Sum returns the fold that adds numbers or vectors of a type without rounding. It is neither
// generic nor inlined, so that no other package compiles all these again.
//
//go:noinline
func Sum(t reflect.Type) Fold {
	if component := element.Component(t); component == nil {
		panic(element.NoVector("NewSum", t))
	} else if component != t {
		return sumOfVectors(t, component)
	}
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

func wrappingSum[T number.Integer]() Fold {
	return plain(0, func(sum T, values []T) T {
		for ; len(values) >= 4; values = values[4:] {
			sum += values[0] + values[1] + values[2] + values[3]
		}
		for _, v := range values {
			sum += v
		}
		return sum
	})
}

func realSum[T any, F float32 | float64](round func(*exact.Sum) F) Fold {
	return &monoid[T, exact.Sum]{
		accumulate: func(s *exact.Sum, values []T) {
			if element.SizeOf[F]() == 8 {
				s.Consume(element.Recast[float64](values))
				return
			}
			consumeWidened(s, element.Recast[float32](values))
		},
		combine: (*exact.Sum).Merge,
		result:  func(s *exact.Sum) T { return element.Recast[T]([]F{round(s)})[0] },
	}
}

func complexSum[T any, F float32 | float64](round func(*exact.Sum) F) Fold {
	return &monoid[T, [2]exact.Sum]{
		accumulate: func(s *[2]exact.Sum, values []T) { consumeComplex(s, element.Recast[[2]F](values)) },
		combine: func(into, later *[2]exact.Sum) {
			into[0].Merge(&later[0])
			into[1].Merge(&later[1])
		},
		result: func(s *[2]exact.Sum) T { return element.Recast[T]([][2]F{{round(&s[0]), round(&s[1])}})[0] },
	}
}

func consumeWidened(s *exact.Sum, values []float32) {
	var terms [exact.Batch]float64
	for batch := range slices.Chunk(values, len(terms)) {
		for k, v := range batch {
			terms[k] = float64(v)
		}
		s.Consume(terms[:len(batch)])
	}
}

func consumeComplex[F float32 | float64](s *[2]exact.Sum, values [][2]F) {
	var re, im [exact.Batch / 2]float64
	for batch := range slices.Chunk(values, len(re)) {
		for k := range batch {
			re[k], im[k] = float64(batch[k][0]), float64(batch[k][1])
		}
		s[0].Consume(re[:len(batch)])
		s[1].Consume(im[:len(batch)])
	}
}

package par

import (
	"math"
	"math/big"
	"reflect"
)

// A Reducer keeps every value that it is given until they are taken.
type Reducer[T any] struct {
	w      *World
	values []T
	reduce func([]T) T
}

func (r *Reducer[T]) Put(v T) {
	r.w.inside("Put")
	r.values = append(r.values, v)
}

func (r *Reducer[T]) Take() T {
	r.w.outside("Take")
	result := r.reduce(r.values)
	r.values = nil
	return result
}

func NewReducer[T any](w *World, identity T, op func(a, b T) T) *Reducer[T] {
	return &Reducer[T]{w: w, reduce: func(values []T) T {
		result := identity
		for _, v := range values {
			result = op(result, v)
		}
		return result
	}}
}

func NewMin[T Ordered](w *World) *Reducer[T] {
	_, largest := limits[T]()
	return NewReducer(w, largest, func(a, b T) T { return min(a, b) })
}

func NewMax[T Ordered](w *World) *Reducer[T] {
	smallest, _ := limits[T]()
	return NewReducer(w, smallest, func(a, b T) T { return max(a, b) })
}

func limits[T Ordered]() (smallest, largest T) {
	lo, hi := reflect.ValueOf(&smallest).Elem(), reflect.ValueOf(&largest).Elem()
	switch spare := 64 - lo.Type().Bits(); {
	case lo.CanFloat():
		lo.SetFloat(math.Inf(-1))
		hi.SetFloat(math.Inf(1))
	case lo.CanInt():
		lo.SetInt(math.MinInt64 >> spare)
		hi.SetInt(math.MaxInt64 >> spare)
	default:
		hi.SetUint(math.MaxUint64 >> spare)
	}
	return smallest, largest
}

func NewSum[T any](w *World) *Reducer[T] {
	return &Reducer[T]{w: w, reduce: func(values []T) (sum T) {
		terms := make([][]reflect.Value, len(numbers(&sum)))
		for k := range values {
			for nth, v := range numbers(&values[k]) {
				terms[nth] = append(terms[nth], v)
			}
		}
		for nth, result := range numbers(&sum) {
			setSum(result, terms[nth])
		}
		return sum
	}}
}

func setSum(result reflect.Value, terms []reflect.Value) {
	var re, im []float64
	for _, v := range terms {
		switch {
		case v.CanFloat():
			re = append(re, v.Float())
		case v.CanComplex():
			re, im = append(re, real(v.Complex())), append(im, imag(v.Complex()))
		default:
			add(result, v)
		}
	}
	if bits := result.Type().Bits(); result.CanFloat() {
		result.SetFloat(exactSum(re, bits))
	} else if result.CanComplex() {
		result.SetComplex(complex(exactSum(re, bits/2), exactSum(im, bits/2)))
	}
}

// exactSum rounds once, to a float of the given size.
func exactSum(terms []float64, bits int) float64 {
	const enough = 1074 + 1024 + 64 // every exponent, and 2^64 terms
	sum, notFinite := new(big.Float).SetPrec(enough), 0.0
	for _, x := range terms {
		if math.IsInf(x, 0) || math.IsNaN(x) {
			notFinite += x
		} else {
			sum.Add(sum, big.NewFloat(x))
		}
	}
	if notFinite != 0 {
		return notFinite
	}
	if bits == 32 {
		rounded, _ := sum.Float32()
		return float64(rounded)
	}
	rounded, _ := sum.Float64()
	return rounded
}

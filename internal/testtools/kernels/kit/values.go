package kit

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"sync"
	"unsafe"
)

// period is a prime, so that no two rows are alike.
const period = 8191

var patterns sync.Map // a []T of one period, by T

// Smooth returns n values that vary slowly, with a little noise, as a field does. So
// branches on them are mostly predictable. Floats are near 1, and integers from 0 to 15.
func Smooth[T any](n, phase int) []T {
	pattern, ok := patterns.Load(reflect.TypeFor[T]())
	if !ok {
		fresh, noise := make([]T, period), rand.New(rand.NewPCG(1, 2))
		for i := range fresh {
			shape(reflect.ValueOf(&fresh[i]).Elem(), float64(i)/20, noise)
		}
		pattern, _ = patterns.LoadOrStore(reflect.TypeFor[T](), fresh)
	}
	values := make([]T, n)
	for done := copy(values, pattern.([]T)[phase%period:]); done < n; {
		done += copy(values[done:], pattern.([]T))
	}
	return values
}

func shape(v reflect.Value, angle float64, noise *rand.Rand) {
	level := 0.5 + 0.45*math.Sin(angle) + 0.1*(noise.Float64()-0.5)
	switch {
	case v.CanFloat():
		v.SetFloat(0.5 + level)
	case v.CanInt():
		v.SetInt(int64(16 * level))
	case v.CanUint():
		v.SetUint(uint64(16 * level))
	case v.CanComplex():
		v.SetComplex(complex(0.5+level, 0.5*math.Cos(angle)))
	case v.Kind() == reflect.Bool:
		v.SetBool(level > 0.8)
	default:
		for i, p := range parts(v) {
			shape(p, angle+float64(i), noise)
		}
	}
}

// parts returns the fields of a struct, or the elements of an array.
func parts(v reflect.Value) (all []reflect.Value) {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			all = append(all, v.Field(i))
		}
		return all
	}
	for i := range v.Len() {
		all = append(all, v.Index(i))
	}
	return all
}

// Odd is like Smooth, but every third value is a NaN, a zero, an infinity or negative.
func Odd[T float32 | float64](n, phase int) []T {
	odd := []float64{math.NaN(), math.Copysign(0, -1), 0, math.Inf(1), -1, math.Copysign(0, -1), math.Inf(-1)}
	values := Smooth[T](n, phase)
	for i := 0; i < n; i += 3 {
		values[i] = T(odd[(i+phase)%len(odd)])
	}
	return values
}

// An ExactSum adds floats as a par.Sum does.
type ExactSum struct {
	finite, term big.Float
	others       float64
}

// Add adds a term.
func (s *ExactSum) Add(x float64) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		s.others += x
		return
	}
	s.finite.SetPrec(2200).Add(&s.finite, s.term.SetFloat64(x))
}

// Rounded returns the sum.
func (s *ExactSum) Rounded() float64 {
	if s.others != 0 {
		return s.others
	}
	sum, _ := s.finite.Float64()
	return sum
}

// difference describes the first element whose bits differ, or returns "".
func difference(got, want []outcome) string {
	for i, o := range want {
		a, b := reflect.ValueOf(got[i].values), reflect.ValueOf(o.values)
		if a.Len() != b.Len() {
			return fmt.Sprintf("%s has %d elements, but %d in the twin", o.name, a.Len(), b.Len())
		}
		if bytes.Equal(memory(a), memory(b)) {
			continue
		}
		for place := range a.Len() {
			if !same(a.Index(place), b.Index(place)) {
				return fmt.Sprintf("%s[%d] is %v, but %v in the twin", o.name, place, a.Index(place), b.Index(place))
			}
		}
	}
	return ""
}

func memory(slice reflect.Value) []byte {
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

func same(a, b reflect.Value) bool {
	switch {
	case a.CanFloat():
		return sameFloat(a.Float(), b.Float())
	case a.CanComplex():
		return sameFloat(real(a.Complex()), real(b.Complex())) && sameFloat(imag(a.Complex()), imag(b.Complex()))
	case a.Kind() == reflect.Struct || a.Kind() == reflect.Array:
		others := parts(b)
		for i, p := range parts(a) {
			if !same(p, others[i]) {
				return false
			}
		}
		return true
	}
	return a.Equal(b)
}

func sameFloat(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// Package grid has helpers that fail.
package grid

import "github.com/commopt/commopt/runtime/par"

// Ratio divides an element.
func Ratio(a *par.Array[int], i, by int) int {
	return divided(a, i, by) // divide 2
}

func divided(a *par.Array[int], i, by int) int {
	return a.Get(i) / by // divide 1
}

// Store sets an element to what f gives.
func Store(a *par.Array[int], i int, f func(int) int) {
	v := f(i) // callback 3
	a.Set(i, v)
}

// A Scale has a field that a block reaches through an accessor.
type Scale struct{ factor int }

// Apply sets an element.
func (s *Scale) Apply(a *par.Array[int], i int) {
	a.Set(i, s.factor*i) // accessor 1
}

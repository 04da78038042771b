// Package grid is inlined into the demo's block.
package grid

import "github.com/commopt/commopt/runtime/par"

// Right returns the next element, around the end.
func Right(a *par.Array[int], i, n int) int {
	return a.Get((i + 1) % n)
}

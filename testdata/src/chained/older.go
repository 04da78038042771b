//go:build go1.21

package main

import "github.com/commopt/commopt/runtime/par"

// older has a loop whose trips all share one variable.
func older(inside par.Domain2, u, v *par.Array2[int]) {
	for _, weight := range []int{1, 2, 3, 4} {
		par.For2(inside, func(i, j int) { v.Set(i, j, weight*u.Get(i-1, j)+u.Get(i+1, j)) })
		u, v = v, u
	}
}

package input

import (
	"fmt"
	"math"
)

// Diagonal returns that of the 27-point matrix in a row. The row has -1 for each
// neighbour of its point on the grid.
func Diagonal(row int) float64 { return 26 + Uniform(uint64(row)) }

// CheckResidual judges conjugate gradients with Jacobi's preconditioner on the
// 27-point matrix of side n, from x = 0 and with b = A·1. A residual r counts as
// the root of r·(r/diagonal), over that of b. The solver has updated one, and the
// other is recomputed from x.
func CheckResidual(n, iterations int, updated, recomputed float64) error {
	want := updated
	if n == 100 && iterations == 30 {
		want = 8.78961156778e-4 // PETSc's, which kernels/peer/cg27.c checks too
	}
	if !(recomputed < 1 && math.Abs(updated-want) <= 1e-11 && math.Abs(recomputed-want) <= 1e-11) {
		return fmt.Errorf("the residual is %v as updated and %v as recomputed; want %v, and less than 1", updated, recomputed, want)
	}
	return nil
}

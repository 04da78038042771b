package gmres

import (
	"math"
	"slices"
)

// leastSquares is the small problem of a cycle, which every rank solves. Givens rotations keep it triangular.
type leastSquares struct {
	columns   [][]float64
	side      []float64
	rotations []rotation
}

type rotation struct{ cos, sin float64 }

func (r rotation) turn(v []float64) { v[0], v[1] = r.cos*v[0]+r.sin*v[1], r.cos*v[1]-r.sin*v[0] }

// add takes the next column of the Hessenberg matrix.
func (l *leastSquares) add(h []float64) {
	for k, r := range l.rotations {
		r.turn(h[k:])
	}
	k := len(l.columns)
	length := math.Hypot(h[k], h[k+1])
	r := rotation{h[k] / length, h[k+1] / length}
	l.columns, l.side, l.rotations = append(l.columns, h), append(l.side, 0), append(l.rotations, r)
	r.turn(h[k:])
	r.turn(l.side[k:])
}

func (l *leastSquares) residual() float64 { return math.Abs(l.side[len(l.columns)]) }

func (l *leastSquares) solve() []float64 {
	y := slices.Clone(l.side[:len(l.columns)])
	for k, column := range slices.Backward(l.columns) {
		y[k] /= column[k]
		for j := range k {
			y[j] -= column[j] * y[k]
		}
	}
	return y
}

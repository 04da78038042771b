package schedule

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A dotsRound says what a product does otherwise than the one before it.
type dotsRound struct {
	startsAt    int // the row whose sum does not start from zero
	splitsAt    int // the row that is summed in two parts
	interleaved bool
}

func checkDots[F float32 | float64](ranks, longest int, rounds []dotsRound) (err error) {
	const n = 2*panelRows + 7
	rng := rand.New(rand.NewPCG(uint64(ranks), 3))
	x := newArray(ranks, layout.Deal{N: n}, element.SizeOf[F]())
	value := func(i, round int) F { return 1 / F(i+round+3) }
	columns, values := make([][]int, n), make([][]F, n)
	for row := range n {
		for range rng.IntN(longest + 1) {
			columns[row], values[row] = append(columns[row], rng.IntN(n)), append(values[row], F(rng.NormFloat64()))
		}
	}
	gather := x.inspect(ranks-1, func(want *Wants) {
		for row := range n {
			for k, column := range columns[row] {
				want.Add(0, 0, column)
				Keep(want, values[row][k])
			}
		}
	})
	for round, r := range rounds {
		setAll(x, func(i int) F { return value(i, round) })
		g := gather()
		dots := g.Dots(0)
		for row := range n {
			var got, want F
			if row == r.startsAt {
				got, want = 0.1, 0.1
			}
			for k, column := range columns[row] {
				want += F(values[row][k] * value(column, round)) //nolint:unconvert // Keeps the product from being fused.
			}
			rest := len(columns[row])
			if row == r.splitsAt {
				got, rest = F(dots.Add(float64(got), rest/2)), rest-rest/2
			}
			if got = F(dots.Add(float64(got), rest)); got != want {
				err = fmt.Errorf("round %d: row %d is %v, not %v", round, row, got, want)
			}
		}
		if g.wants[0].interleaved() != r.interleaved {
			err = fmt.Errorf("round %d: interleaved is not %v", round, r.interleaved)
		}
	}
	return err
}

func TestDotsHaveTheBitsOfALoop(t *testing.T) {
	first, again := dotsRound{-1, -1, false}, dotsRound{-1, -1, true}
	for _, rounds := range [][]dotsRound{
		{first, again, again},
		{first, again, {panelRows + 9, -1, false}, first},
		{first, again, {-1, panelRows, false}, first},
		{{5, -1, false}, first},
	} {
		for _, longest := range []int{2, 150} {
			for ranks := 1; ranks <= 3; ranks++ {
				if err := errors.Join(checkDots[float64](ranks, longest, rounds), checkDots[float32](ranks, longest, rounds)); err != nil {
					t.Errorf("%d ranks: %v", ranks, err)
				}
			}
		}
	}
}

package engine

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/commopt/commopt/runtime/internal/element"
)

// A dotsRound says what a product does otherwise than the one before it.
type dotsRound struct {
	startsAt int // the row whose sum does not start from zero
	splitsAt int // the row that is summed in two parts
	woven    bool
}

func checkDots[F float32 | float64](w *World, longest int, rounds []dotsRound) (err error) {
	const n = 2*panel + 7
	rng, d := rand.New(rand.NewPCG(uint64(w.Rank()), 3)), w.Line(n, 0)
	x := NewArray[F](d)
	value := func(i, round int) F { return 1 / F(i+round+3) }
	columns, values := make([][]int, n), make([][]F, n)
	for row := range n {
		for range rng.IntN(longest + 1) {
			columns[row], values[row] = append(columns[row], rng.IntN(n)), append(values[row], F(rng.NormFloat64()))
		}
	}
	for round, r := range rounds {
		Compiled("test", d, 0, 1, func(_ int, ex *Exec) {
			ex.Start()
			own := element.As[F](x.Share.Write(ex, false))
			for k := range own {
				own[k] = value(x.Share.Base+k, round)
			}
			ex.Sync()
			g := x.Share.Schedule(ex, 1, 1, Key{}, func(want []Wants) {
				for row := range n {
					for k, column := range columns[row] {
						want[0].Add(0, 0, column)
						Keep(&want[0], values[row][k])
					}
				}
			})
			g.Wait()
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
			if g.wants[0].woven() != r.woven {
				err = fmt.Errorf("round %d: woven is not %v", round, r.woven)
			}
		})
	}
	return err
}

func TestDotsHaveTheBitsOfALoop(t *testing.T) {
	first, again := dotsRound{-1, -1, false}, dotsRound{-1, -1, true}
	for _, rounds := range [][]dotsRound{
		{first, again, again},
		{first, again, {panel + 9, -1, false}, first},
		{first, again, {-1, panel, false}, first},
		{{5, -1, false}, first},
	} {
		for _, longest := range []int{2, 150} {
			for ranks := 1; ranks <= 3; ranks++ {
				runRanks(t, ranks, func(w *World) error { return checkDots[float64](w, longest, rounds) })
				runRanks(t, ranks, func(w *World) error { return checkDots[float32](w, longest, rounds) })
			}
		}
	}
}

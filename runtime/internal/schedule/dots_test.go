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
	interleaved bool
}

// A matrix says what the rows are like, and so how they should be packed.
type matrix struct {
	longest, width int
	grid, uniform  bool // its columns follow each other from row to row; it has few different values
}

func checkDots[F float32 | float64](ranks int, m matrix, rounds []dotsRound) (err error) {
	const n = 2*panelRows + 7
	rng := rand.New(rand.NewPCG(uint64(ranks), 3))
	x := newArray(ranks, layout.Deal{N: m.width}, element.SizeOf[F]())
	value := func(i, round int) F { return 1 / F(i+round+3) }
	columns, values := make([][]int, n), make([][]F, n)
	for row := range n {
		length := rng.IntN(m.longest + 1)
		if m.grid && row%23 != 0 {
			length = m.longest
		}
		for k := range length {
			column, v := rng.IntN(m.width), F(rng.NormFloat64())
			if m.grid {
				column = (row + k*k*97) % m.width
			}
			if m.uniform && k != 1 {
				v = F(k%3) - 1.5
			}
			columns[row], values[row] = append(columns[row], column), append(values[row], v)
		}
	}
	gather := x.inspect(ranks-1, Method{}, func(want *Wants) {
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
			if got = F(dots.Add(float64(got), len(columns[row]))); got != want {
				err = fmt.Errorf("round %d: row %d is %v, not %v", round, row, got, want)
			}
		}
		if g.wants[0].interleaved() != r.interleaved {
			err = fmt.Errorf("round %d: interleaved is not %v", round, r.interleaved)
		} else if r.interleaved {
			p := &g.wants[0].panels.Items[0]
			if m.grid && p.adjacent == 0 || m.uniform != (p.distinct > 0) || ranks == 1 && p.short != (m.width < 1<<16) {
				err = fmt.Errorf("round %d: the first panel is %+v", round, *p)
			}
		}
	}
	return err
}

func TestDotsHaveTheBitsOfALoop(t *testing.T) {
	first, again := dotsRound{-1, false}, dotsRound{-1, true}
	for _, rounds := range [][]dotsRound{
		{first, again, again},
		{first, again, {panelRows + 9, false}, first},
		{{5, false}, first},
	} {
		for _, m := range []matrix{
			{longest: 2, width: 500},
			{longest: 150, width: 500},
			{longest: 70, width: 70000, uniform: true},
			{longest: 7, width: 5000, grid: true},
			{longest: 37, width: 70000, grid: true, uniform: true},
		} {
			for _, ranks := range []int{1, 3} {
				if err := errors.Join(checkDots[float64](ranks, m, rounds), checkDots[float32](ranks, m, rounds)); err != nil {
					t.Errorf("%+v on %d ranks: %v", m, ranks, err)
				}
			}
		}
	}
}

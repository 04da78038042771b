package main

import (
	"github.com/commopt/commopt/bench/internal/input"
	"github.com/commopt/commopt/bench/internal/trial"
	"github.com/commopt/commopt/runtime/par"
)

// partner returns thread i's index in a random sequence.
func partner(sequence, i, n int) int { return (i + int(input.Index(sequence, i, min(reach, n)))) % n }

func sequenceOf(step int) int {
	if *same {
		return 0
	}
	return step
}

// gather sets b[i] = a[partner(i)] + 1.
func gather(w *par.World, n int) trial.Kernel {
	d := par.Block(w, n)
	a, b, steps := indices(d), par.NewArray[float64](d), 0
	return trial.Kernel{
		Step: func() {
			sequence := sequenceOf(steps)
			par.For(d, func(i int) { b.Set(i, a.Get(partner(sequence, i, n))+1) })
			a, b = b, a
			steps++
		},
		Check: func() error {
			return check(w, d, func(i int) bool {
				origin := i
				for step := steps - 1; step >= 0; step-- {
					origin = partner(sequenceOf(step), origin, n)
				}
				return a.Get(i) == float64(origin+steps)
			})
		},
	}
}

// product sets b to 1 plus the product of a and a sparse matrix, whose rows add up to exactly 1.
func product(w *par.World, n int) trial.Kernel {
	const length = 32
	type entry struct {
		column int
		value  float64
	}
	d := par.Block(w, n)
	rows, a, b, steps := par.NewLists[entry](d), par.NewArray[float64](d), par.NewArray[float64](d), 0
	par.For(d, func(i int) {
		for k := range length {
			tilt := float64((k%2*2-1)*int(input.Index(k/2, i, 1<<10))) / (1 << 16)
			rows.Append(i, entry{partner(k, i, n), 1.0/length + tilt})
		}
	})
	return trial.Kernel{
		Step: func() {
			par.For(d, func(i int) {
				sum := 0.0
				for _, e := range rows.Row(i) {
					sum += e.value * a.Get(e.column)
				}
				b.Set(i, sum+1)
			})
			a, b = b, a
			steps++
		},
		Check: func() error { return check(w, d, func(i int) bool { return a.Get(i) == float64(steps) }) },
	}
}

// histogram has every thread count in its partner's bin.
func histogram(w *par.World, n int) trial.Kernel {
	d := par.Block(w, n)
	count, steps := par.NewArray[int64](d), 0
	return trial.Kernel{
		Step: func() {
			sequence := sequenceOf(steps)
			par.For(d, func(i int) { par.Add(count.At(partner(sequence, i, n)), 1) })
			steps++
		},
		Check: func() error {
			balance := par.NewSum[uint64](w)
			par.For(d, func(i int) {
				for step := range steps {
					balance.Put(input.Mix(uint64(partner(sequenceOf(step), i, n))))
				}
				balance.Put(-uint64(count.Get(i)) * input.Mix(uint64(i)))
			})
			return input.CheckBalance(balance.Take())
		},
	}
}

// logistic iterates the logistic map from a start that depends on i.
func logistic(i int) float64 {
	x := 0.1 + 0.8*input.Uniform(uint64(i))
	for range work {
		x = 3.9 * x * (1 - x)
	}
	return x
}

// figure is the block of the README: local work between an index and its read.
func figure(w *par.World, n int) trial.Kernel {
	d := par.Block(w, n)
	a, b, steps := par.NewArray[float64](d), par.NewArray[float64](d), 0
	spare := par.NewArray[float64](d)
	return trial.Kernel{
		Step: func() {
			if *swap {
				a, spare = spare, a
			}
			steps++
			sequence := sequenceOf(steps)
			par.For(d, func(i int) {
				a.Set(i, float64(i+steps))
				w.Sync()
				j := partner(sequence, i, n)
				y := logistic(i)
				b.Set(i, y+a.Get(j))
			})
		},
		Check: func() error {
			return check(w, d, func(i int) bool {
				return b.Get(i) == logistic(i)+float64(partner(sequenceOf(steps), i, n)+steps)
			})
		},
	}
}

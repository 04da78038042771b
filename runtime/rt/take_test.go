package rt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/rt"
)

// runScript runs a letter at a time: p is a block that puts, q one that does not, t a Take, b a Broadcast, and . a call of pause.
func runScript(w *par.World, script string, pause func()) error {
	const n = 40
	d, sum, want := par.Block(w, n), par.NewSum[int](w), 0
	for at, letter := range script {
		switch letter {
		case 'p':
			want += n * at
			rt.Block(space, d, func(int) {}, func(x *rt.Exec) {
				x.Start()
				eachThread(x, func(int, int, *rt.Run) { sum.Put(at) })
			})
		case 'q':
			rt.Block(space, d, func(int) {}, func(x *rt.Exec) {
				x.PutsNothing()
				x.Start()
			})
		case 'b':
			if got := par.Broadcast(w, at); got != at {
				return fmt.Errorf("letter %d broadcast %d", at, got)
			}
		case 't':
			if got := sum.Take(); got != want {
				return fmt.Errorf("letter %d took %d, want %d", at, got, want)
			}
			want = 0
		default:
			pause()
		}
	}
	return nil
}

func TestARankNeedNotReachATakeThatWasForeseen(t *testing.T) {
	for _, script := range []string{"pqt pq.t", "pqpqpqt pqpqpq.t"} {
		script, taken := strings.ReplaceAll(script, " ", ""), make(chan struct{})
		run(t, 2, func(w *par.World) error {
			if w.Rank() == 0 {
				return runScript(w, script, func() { <-taken })
			}
			defer close(taken)
			return runScript(w, script, func() {})
		})
	}
}

func TestOnlyAWrongForecastCostsARound(t *testing.T) {
	for ranks := 2; ranks <= 7; ranks++ {
		messages := func(script string) int64 {
			return run(t, ranks, func(w *par.World) error { return runScript(w, strings.ReplaceAll(script, " ", ""), nil) }).Messages
		}
		round := messages("pt")
		for script, rounds := range map[string]int64{
			"pqt pqt pqqt":         3,
			"pt t qt":              1,
			"pqpqt pqpqt pqpqt":    3,
			"pqt pqpqt pqpqt":      4,
			"pqt pq":               2,
			"pqt pqbt":             2,
			"pqt pqpt pqt pqt pqt": 6,
		} {
			if got := messages(script) - int64(strings.Count(script, "b")*(ranks-1)); got != rounds*round {
				t.Errorf("%q on %d ranks: %d messages, want %d rounds of %d", script, ranks, got, rounds, round)
			}
		}
	}
}

package rt_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/commopt/commopt/runtime/internal/job"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/rt"
)

func TestATakeThatHasStartedSendsBeforeTheNextBlock(t *testing.T) {
	const n = 40
	for ranks := 2; ranks <= 7; ranks++ {
		var messages [2]int64
		for k, early := range []bool{false, true} {
			var sent atomic.Int64 // by the last rank, which begins with a message whatever their number
			watch := job.WithHold(func(e job.Envelope) bool {
				if e.From == ranks-1 {
					sent.Add(1)
				}
				return false
			}, func(_, _ job.Envelope) bool { return true })
			messages[k] = run(t, ranks, func(w *par.World) error {
				d, sum := par.Block(w, n), par.NewSum[int](w)
				rt.Block(space, d, func(int) {}, func(x *rt.Exec) {
					x.Start()
					eachThread(x, func(i, _ int, _ *rt.Run) { sum.Put(i) })
				})
				if early {
					rt.StartTake(sum)
				}
				filled(d, identity)
				if w.Rank() == ranks-1 && (sent.Load() > 0) != early {
					return fmt.Errorf("%d messages before the Take; it has started: %t", sent.Load(), early)
				} else if first, second := sum.Take(), sum.Take(); first != n*(n-1)/2 || second != 0 {
					return fmt.Errorf("took %d and %d", first, second)
				}
				return nil
			}, watch).Messages
		}
		if messages[0] != messages[1] {
			t.Errorf("%d ranks: %d messages, and %d with an early start", ranks, messages[0], messages[1])
		}
	}
}

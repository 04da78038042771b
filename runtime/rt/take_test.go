package rt_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/rt"
)

// sumAround adds up some indices, and calls between after a block that puts nothing.
func sumAround(w *par.World, early bool, between func()) error {
	const n = 40
	d, sum := par.Block(w, n), par.NewSum[int](w)
	rt.Block(space, d, func(int) {}, func(x *rt.Exec) {
		x.Start()
		eachThread(x, func(i, _ int, _ *rt.Run) { sum.Put(i) })
	})
	if early {
		rt.StartTake(sum)
	}
	filled(d, identity)
	between()
	if first, second := sum.Take(), sum.Take(); first != n*(n-1)/2 || second != 0 {
		return fmt.Errorf("took %d and %d", first, second)
	}
	return nil
}

func TestARankNeedNotReachATakeThatItHasStarted(t *testing.T) {
	taken := make(chan struct{})
	run(t, 2, func(w *par.World) error {
		if w.Rank() == 0 {
			return sumAround(w, true, func() { <-taken })
		}
		defer close(taken)
		return sumAround(w, true, func() {})
	})
}

func TestATakeThatHasMovedSharesTheRoundOfAnEarlierOne(t *testing.T) {
	stats := run(t, 2, func(w *par.World) error {
		d, first, second := par.Block(w, 9), par.NewSum[int](w), par.NewSum[int](w)
		put := func() {
			rt.Block(space, d, func(int) {}, func(x *rt.Exec) {
				x.Start()
				eachThread(x, func(i, _ int, _ *rt.Run) { second.Put(i) })
			})
		}
		for _, between := range []func(){func() { filled(d, identity) }, func() {}} {
			put()
			first.Take()
			rt.StartTake(second)
			if between(); second.Take() != 36 {
				return errors.New("the second sum is wrong")
			}
		}
		return nil
	})
	if stats.Messages != 2*2 {
		t.Errorf("two rounds took %d messages", stats.Messages)
	}
}

func TestAnEarlyStartCostsNoMessage(t *testing.T) {
	for ranks := 1; ranks <= 7; ranks++ {
		messages := func(early bool) int64 {
			return run(t, ranks, func(w *par.World) error { return sumAround(w, early, func() {}) }).Messages
		}
		if late, early := messages(false), messages(true); late != early {
			t.Errorf("%d ranks: %d messages, and %d with an early start", ranks, late, early)
		}
	}
}

package engine

import (
	"fmt"
	"testing"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// gatherAndCheck reads a three times through one schedule, at the indices that index gives.
func gatherAndCheck(w *World, d Domain, reads int, index func(k int) int) (err error) {
	a := NewArray[int](d)
	for round := range 3 {
		Compiled("test", d, 0, 1, func(_ int, x *Exec) {
			x.Start()
			view := element.As[int](a.Share.Write(x, &Writing{Private: true}).Items)
			for _, r := range x.Runs() {
				for k := range r.N {
					view[r.Offset+k] = r.Flat + k*r.Step + round
				}
			}
			x.Sync()
			c, g := a.Share.Schedule(x, 1, 1, Key{}, 0, func(want []schedule.Wants) {
				for k := range reads {
					want[0].Add(0, 0, index(k))
				}
			})
			c.Wait()
			table, slots := element.As[int](g.Table(0)), g.Slots(0, 0, 0)
			for k := range reads {
				if k == len(slots) {
					slots = g.Slots(0, k, k+1)
				}
				if got := table[slots[k]]; got != index(k)+round {
					err = fmt.Errorf("rank %d reads %d at %d in round %d", w.Rank(), got, index(k), round)
				}
			}
		})
	}
	return err
}

// Package schedule tests what leads to each kind of request. Here they travel.
func TestEveryKindOfRequestIsAnswered(t *testing.T) {
	const n = 1 << 19 // large enough to be staged
	scattered := func(k int) int { return k * 7919 % n }
	for name, c := range map[string]struct {
		reads int
		index func(int) int
	}{
		"a bitmap": {n / 7, scattered},
		"a list":   {400, scattered},
		"a range":  {n / 2, func(k int) int { return k + 65 }},
		"none":     {0, scattered},
	} {
		t.Run(name, func(t *testing.T) {
			for ranks := 1; ranks <= 3; ranks++ {
				runRanks(t, ranks, func(w *World) error {
					return gatherAndCheck(w, w.Dealt(layout.Deal{N: n, Cycle: ranks / 3 * 7}), c.reads, c.index)
				})
			}
		})
	}
}

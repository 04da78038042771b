package engine

import (
	"fmt"
	"testing"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/job"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/update"
)

func runRanks(t *testing.T, ranks int, body func(*World) error) {
	t.Helper()
	if err := job.Run(ranks, func(n *node.Node) error { return Run(n, body) }); err != nil {
		t.Fatal(err)
	}
}

// reversed reverses an array's last elements in a block, and checks them.
func reversed(w *World, d Domain, a *Store[uint8], at func(k int) int) error {
	const n = 20
	for k := range n {
		a.Update(update.Set, 0, 0, at(k), uint8(k))
	}
	Batched(d.Slice(2, 0, n), 0, func(_, _, k int) { a.Update(update.Set, 0, 0, at(k), Get[uint8](&a.Share, 0, 0, at(n-1-k))) })
	for k := range n {
		if got := Get[uint8](&a.Share, 0, 0, at(k)); int(got) != n-1-k {
			return fmt.Errorf("rank %d: element %d is %d", w.Rank(), at(k), got)
		}
	}
	return nil
}

func TestWideOffsets(t *testing.T) {
	defer func(limit int64) { element.MaxNarrow = limit }(element.MaxNarrow)
	element.MaxNarrow = 0
	runRanks(t, 3, func(w *World) error {
		d := w.Dealt(layout.Deal{N: 50, Cycle: 1})
		return reversed(w, d, NewArray[uint8](d), func(k int) int { return 49 - k })
	})
}

func TestIndicesPast32Bits(t *testing.T) {
	const n = 1 << 35
	runRanks(t, 3, func(w *World) error {
		d := w.Dealt(layout.Deal{N: n})
		empty, last := NewArray[struct{}](d), 0
		Batched(d.Slice(2, n-5, n), 0, func(_, _, i int) {
			empty.Update(update.Set, 0, 0, n-i, Get[struct{}](&empty.Share, 0, 0, i-n/2))
			last = max(last, i)
		})
		if w.Rank() == 2 && last != n-1 {
			return fmt.Errorf("the last thread is %d", last)
		}
		return nil
	})
}

package engine

import (
	"fmt"
	"testing"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/update"
)

// A row that is planted behind the engine's back shows whether anything looks at all the rows.
func TestFrontierStepsLookOnlyAtTheirRows(t *testing.T) {
	runRanks(t, 2, func(w *World) error {
		const n = 1000
		d := w.Dealt(layout.Deal{N: n})
		l := NewLists[int](d)
		l.Share.ClearRows()
		element.As[[]int](l.Share.Data)[n/4] = []int{-1}
		for step := range 5 {
			l.Update(update.Append, 0, 0, step, 1)
			l.Share.SetRow(n-1-step, element.ItemsOf([]int{1}))
			Batched(d.Slice(2, 0, 2), 0, func(_, _, i int) { l.Update(update.Append, 0, 0, i*n/2+9, 1) })
			if got := ElementsOf(l).Values; len(got) != 2 {
				return fmt.Errorf("step %d has the elements %v", step, got)
			}
			l.Share.ClearRows()
		}
		if element.As[[]int](l.Share.Data)[n/4] == nil {
			return fmt.Errorf("rank %d has cleared a row that no update named", w.Rank())
		}
		return nil
	})
}

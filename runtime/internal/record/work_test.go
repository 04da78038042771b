package record

import (
	"testing"
	"time"

	"github.com/commopt/commopt/internal/job/control"
)

func TestWorkNestsAndLeavesOutWaits(t *testing.T) {
	r := New(control.Recording{Epoch: time.Now()})
	// Hours dwarf the real time that passes.
	pass := func(hours int) { r.offset += time.Duration(hours) * time.Hour }
	r.Work().End() // outside a block
	r.Enter()
	pass(1)
	outer := r.Work()
	pass(2)
	inner := r.Work()
	pass(4)
	inner.End()
	pass(8)
	r.blockWait += 8 * time.Hour
	outer.End()
	pass(16)
	if got := r.work.spent.Round(time.Hour); got != 6*time.Hour {
		t.Errorf("the runtime took %v, want 6h", got)
	}
}

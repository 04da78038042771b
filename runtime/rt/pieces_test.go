package rt_test

import (
	"testing"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/rt"
)

func TestALargePushTravelsInPieces(t *testing.T) {
	defer func(most int) { schedule.MostAtOnce = most }(schedule.MostAtOnce)
	const n, shift = 600, 200
	for name, layout := range map[string]func(w *par.World) par.Domain{
		"one way":           func(w *par.World) par.Domain { return par.Block(w, n) },
		"round the ranks":   func(w *par.World) par.Domain { return par.Cyclic(w, n) },
		"many small blocks": func(w *par.World) par.Domain { return par.BlockCyclic(w, n, 7) },
	} {
		var messages [2]int64
		for k, most := range []int{1 << 20, 640} {
			schedule.MostAtOnce = most
			messages[k] = traffic(run(t, 3, func(w *par.World) error {
				d := layout(w)
				a, b := filled(d, identity), par.NewArray[int](d)
				rt.Block(space, d.Slice(0, n-shift), func(int) { t.Error("the original ran") }, func(x *rt.Exec) {
					x.Start()
					halo, view := rt.Push(x, 9, a, rt.At(x.I().Plus(shift))), rt.Write(x, b, rt.Private)
					eachThread(x, func(i, k int, r *rt.Run) { view.From(r)[k] = halo.Get(i+shift) - shift })
					halo.Wait()
				})
				return check(b, func(i int) int { return i * min(max(n-shift-i, 0), 1) })
			}, comm.WithJitter(2)), 9)
		}
		if messages[1] < 10*messages[0] {
			t.Errorf("%s: %d messages in pieces, and %d otherwise", name, messages[1], messages[0])
		}
	}
}

package rt_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/rt"
)

// The kinds of update do not commute, so each element shows the order that they came in.
func TestOnlyTheSeamOfAFluxIsLogged(t *testing.T) {
	const n = 12
	for ranks, mostMissed := range map[int]int{1: 0, 2: 3 * n, 4: 3 * n} {
		for _, rows := range []int{n, 2} {
			for _, private := range []bool{true, false} {
				run(t, ranks, func(w *par.World) error {
					d := par.Block2(w, n, n)
					want, got, missed := par.NewArray2[float64](d), par.NewArray2[float64](d), 0
					for range 2 {
						missed = 0
						par.For2(d.Slice(0, rows, 0, n), func(i, j int) {
							par.Add(want.At(i, j), float64(i*n+j))
							want.Set((i+1)%n, j, float64(j))
							par.Add(want.At(i, (j+1)%n), float64(i)/3)
						})
						rt.Block2(space, d.Slice(0, rows, 0, n), func(int, int) {}, func(x *rt.Exec) {
							x.Start()
							rt.Scatter(x, 1, got, rt.At(x.I(), x.J()), rt.At(x.I().Plus(1).Mod(n), x.J()), rt.At(x.I(), x.J().Plus(1).Mod(n)))
							out := rt.Updates(x, got, rt.Mixed, private)
							place := func(i, j int) int {
								missed -= min(out.Place2(i, j), 0)
								return out.Place2(i, j)
							}
							for _, r := range x.Runs() {
								for k := range r.Len() {
									x.Enter(&r, k)
									i, j := r.Index2(k)
									rt.AddAt(out, place(i, j), float64(i*n+j))
									out.Set(place((i+1)%n, j), float64(j))
									rt.AddAt(out, place(i, (j+1)%n), float64(i)/3)
								}
							}
						})
					}
					if a, b := got.Gather(), want.Gather(); !slices.Equal(a, b) || missed > mostMissed {
						return fmt.Errorf("%d rows on %d ranks: %d updates were not in place; got %v, want %v", rows, ranks, missed, a, b)
					}
					return nil
				}, comm.WithJitter(1))
			}
		}
	}
}

func TestAFluxOnACyclicLayoutIsNotLogged(t *testing.T) {
	const n, ranks = 200, 5
	for _, cycle := range []int{1, 4} {
		totals := run(t, ranks, func(w *par.World) error {
			d := par.BlockCyclic(w, n, cycle)
			a, want := par.NewArray[float64](d), make([]float64, n)
			flux := func(i int) float64 { return 1 / float64(i+3) }
			for i := range n {
				want[i] += flux(i)
				want[(i+1)%n] -= flux(i)
				want[i] += 1
			}
			rt.Block(space, d, func(int) {}, func(x *rt.Exec) {
				x.Start()
				rt.Scatter(x, 1, a, rt.At(x.I()), rt.At(x.I().Plus(1).Mod(n)), rt.At(x.I()))
				out := rt.Updates(x, a, rt.Adds, true, 0, 1, 2)
				for _, r := range x.Runs() {
					for k := range r.Len() {
						x.Enter(&r, k)
						i := r.Index(k)
						rt.AddAt(out, out.Place(i), flux(i))
						rt.AddAt(out, out.Place((i+1)%n), -flux(i))
						rt.AddAt(out, out.Place(i), 1)
					}
				}
			})
			if got := a.Gather(); !slices.Equal(got, want) {
				return fmt.Errorf("in blocks of %d: got %v, want %v", cycle, got, want)
			}
			return nil
		}, comm.WithJitter(1))
		if totals.Logged != 0 {
			t.Errorf("in blocks of %d, %d updates were logged", cycle, totals.Logged)
		}
	}
}

func TestEightColoursAreInspectedOnce(t *testing.T) {
	const n, colours = 30, 8
	run(t, 3, func(w *par.World) error {
		d, inspections := par.Block(w, n), 0
		a, b := filled(d, identity), par.NewArray[int](d)
		var indices []*par.Array[int]
		for c := range colours {
			indices = append(indices, filled(d, func(i int) int { return (i + c) % n }))
		}
		for step := range 3 * colours {
			permute(b, a, indices[step%colours], &inspections)
		}
		if inspections != colours {
			return fmt.Errorf("%d inspections, want %d", inspections, colours)
		}
		return check(b, func(i int) int { return (i + colours - 1) % n })
	}, comm.WithJitter(1))
}

// So many appends leave the heap, move as they grow, and give up their pages as the rows are built.
func TestRowsAreBuiltFromVastAppends(t *testing.T) {
	const n = 501
	type entry [99]int32
	length := func(i int) int { return 170 + i%8 }
	run(t, 1, func(w *par.World) error {
		d := par.Block(w, n)
		rows := par.NewLists[entry](d)
		rt.Block(space, d, func(int) {}, func(x *rt.Exec) {
			x.Start()
			rt.Scatter(x, 1, rt.Rows(rows))
			out := rt.Appends(x, rows)
			eachThread(x, func(i, _ int, _ *rt.Run) {
				for k := range length(i) {
					out.Append(i, entry{0: int32(i), 98: int32(k + 1)})
				}
			})
		})
		for i := range n {
			row := rows.Row(i)
			for k := range max(len(row), length(i)) {
				if len(row) != length(i) || row[k] != (entry{0: int32(i), 98: int32(k + 1)}) {
					return fmt.Errorf("row %d, of %d entries, is wrong at %d", i, len(row), k)
				}
			}
		}
		return nil
	})
}

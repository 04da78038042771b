package par

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// The expected values here are worked out by hand from the rules.
func TestRules(t *testing.T) {
	tests := []struct {
		name, want string
		run        func(w *World, d Domain, a *Array[int]) any
	}{
		{"a phase reads what it began with", "[0 1 2 -1]", func(w *World, d Domain, a *Array[int]) any {
			For(d, func(i int) {
				a.Set(i, i)
				w.Sync()
				a.Set(i, a.Get((i+3)%4)+a.Get((i+1)%4)-a.Get(i))
				w.Sync()
				a.Set(i, a.Get(i)%4)
			})
			return a.Gather()
		}},
		{"a thread sees its own updates only", "[4 1 1 1]", func(_ *World, d Domain, a *Array[int]) any {
			For(d, func(i int) {
				Add(a.At(0), 1)
				if i > 0 {
					a.Set(i, a.Get(0))
				}
			})
			return a.Gather()
		}},
		{"updates go in thread order", "[23 0 0 0]", func(_ *World, d Domain, a *Array[int]) any {
			For(d, func(i int) {
				if Add(a.At(0), i); i == 2 {
					a.Set(0, 20)
				}
			})
			return a.Gather()
		}},
		{"phases are counted, not textual", "[1 2 3 4]", func(w *World, d Domain, a *Array[int]) any {
			For(d, func(i int) {
				for range i {
					w.Sync()
				}
				a.Set(i, a.Get(max(i-1, 0))+1)
			})
			return a.Gather()
		}},
		{"a row shows the thread's own appends", "[1 1 1 1] [0 1 2 3]", func(_ *World, d Domain, a *Array[int]) any {
			l := NewLists[int](d)
			For(d, func(i int) {
				l.Append(2, i)
				a.Set(i, len(l.Row(2)))
			})
			return fmt.Sprint(a.Gather(), l.Row(2))
		}},
		{"a Put takes effect when its block ends", "[0 0 0 0] 4", func(w *World, d Domain, a *Array[int]) any {
			table := NewTable[int](w, func(x, y int) int { return x + y })
			For(d, func(i int) {
				table.Put(0, 1)
				w.Sync()
				v, _ := table.Get(0)
				a.Set(i, v)
			})
			v, _ := table.Get(0)
			return fmt.Sprint(a.Gather(), v)
		}},
		{"sums round once", "1 1.0000001 0 NaN", func(w *World, _ Domain, _ *Array[int]) any {
			return fmt.Sprint(sum(w, 1e308, 1e308, 1, -1e308, -1e308), sum[float32](w, 1, 0x1p-24, 0x1p-80),
				sum(w, math.Copysign(0, -1)), sum(w, math.Inf(1), math.Inf(-1)))
		}},
		{"empty extremes", "127 0 -Inf", func(w *World, _ Domain, _ *Array[int]) any {
			return fmt.Sprint(NewMin[int8](w).Take(), NewMax[uint](w).Take(), NewMax[float32](w).Take())
		}},
	}
	for _, test := range tests {
		w := new(World)
		d := Block(w, 4)
		if got := fmt.Sprint(test.run(w, d, NewArray[int](d))); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func sum[T Number](w *World, terms ...T) T {
	r := NewSum[T](w)
	For(Block(w, len(terms)), func(i int) { r.Put(terms[i]) })
	return r.Take()
}

func TestEachAxisIsChecked(t *testing.T) {
	err := Run(1, func(w *World) error {
		a := NewArray2[int](Block2(w, 3, 3))
		For2(a.Domain().Slice(0, 1, 0, 3), func(i, j int) { a.Get(i, j+1) })
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "out of range") {
		t.Errorf("got %v, want an index out of range", err)
	}
}

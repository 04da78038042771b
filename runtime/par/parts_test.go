package par_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

var boxes = []func(w *par.World, n0, n1, n2 int) par.Domain3{
	par.Block3,
	func(w *par.World, n0, n1, n2 int) par.Domain3 { return par.Slabs(w, n0, n1, n2, 0) },
	func(w *par.World, n0, n1, n2 int) par.Domain3 { return par.Slabs(w, n0, n1, n2, 2) },
	func(w *par.World, n0, n1, n2 int) par.Domain3 { return par.Pencils(w, n0, n1, n2, 0) },
}

// negate checks that a part has the elements of a box, in an array of a size whose elements count from 1, and negates them.
func negate(part []int, size, lo, sides [3]int) {
	var want []int
	for i := range sides[0] {
		for j := range sides[1] {
			for k := range sides[2] {
				want = append(want, ((lo[0]+i)*size[1]+lo[1]+j)*size[2]+lo[2]+k+1)
			}
		}
	}
	if !slices.Equal(part, want) {
		panic(fmt.Sprintf("the part at %v of %v is %v, want %v", lo, size, part, want))
	}
	for k := range part {
		part[k] = -part[k]
	}
}

func negated(all []int) bool {
	for k, v := range all {
		if v != -k-1 {
			return false
		}
	}
	return true
}

func TestTilesInOneDimension(t *testing.T) {
	for _, c := range [][2]int{{23, 1}, {23, 4}, {23, 50}, {0, 4}} {
		n, side := c[0], c[1]
		expect(t, n, true, func(_ *par.World, d par.Domain) bool {
			a := filled(d, func(i int) int { return i + 1 })
			par.ForTiles(a, side, func(i int, tile []int) {
				negate(tile, [3]int{1, 1, n}, [3]int{2: i / side * side}, [3]int{1, 1, min(side, n-i)})
			})
			return negated(a.Gather())
		})
	}
}

func TestPartsInTwoDimensions(t *testing.T) {
	const n0, n1 = 7, 10
	size := [3]int{1, n0, n1}
	expect(t, n0, true, func(w *par.World, rows par.Domain) bool {
		right := true
		for _, block := range []func(a *par.Array2[int]){
			func(a *par.Array2[int]) {
				par.ForLines2(a, 0, func(j int, line []int) { negate(line, size, [3]int{2: j}, [3]int{1, n0, 1}) })
			},
			func(a *par.Array2[int]) {
				par.ForLines2(a, 1, func(i int, line []int) { negate(line, size, [3]int{1: i}, [3]int{1, 1, n1}) })
			},
			func(a *par.Array2[int]) {
				par.ForTiles2(a, 2, 3, func(i, j, m0, m1 int, tile []int) { negate(tile, size, [3]int{0, i, j}, [3]int{1, m0, m1}) })
			},
		} {
			for _, columns := range []par.Domain{par.Block(w, n1), par.BlockCyclic(w, n1, 2)} {
				a := par.NewArray2[int](par.Product(rows, columns))
				par.For2(a.Domain(), func(i, j int) { a.Set(i, j, i*n1+j+1) })
				block(a)
				right = negated(a.Gather()) && right
			}
		}
		return right
	})
}

func TestPartsInThreeDimensions(t *testing.T) {
	check := func(w *par.World, d par.Domain3, size [3]int) {
		a := par.NewArray3[int](d)
		block := func(run func()) {
			par.For3(d, func(i, j, k int) { a.Set(i, j, k, (i*size[1]+j)*size[2]+k+1) })
			if run(); !negated(a.Gather()) {
				panic(fmt.Sprintf("an array of %v has lost changes", size))
			}
		}
		for axis := range 3 {
			block(func() {
				par.ForLines3(a, axis, func(i, j int, line []int) {
					sides := [3]int{1, 1, 1}
					sides[axis] = size[axis]
					w.Sync() // the line has to outlast the start of the other threads
					negate(line, size, [3]int(slices.Insert([]int{i, j}, axis, 0)), sides)
				})
			})
		}
		block(func() {
			par.ForTiles3(a, 2, 3, 4, func(i, j, k, m0, m1, m2 int, tile []int) { negate(tile, size, [3]int{i, j, k}, [3]int{m0, m1, m2}) })
		})
	}
	for _, ranks := range []int{1, 2, 4, 6} {
		sent(t, ranks, func(w *par.World) {
			for _, box := range boxes {
				for _, size := range [][3]int{{5, 4, 7}, {1, 2, 9}, {0, 3, 2}, {3, 2, 0}} {
					check(w, box(w, size[0], size[1], size[2]), size)
				}
			}
		})
	}
}

func TestRowsOfPartsThatTakeSeveralWindows(t *testing.T) {
	const n0, n1 = 300, 131
	size := [3]int{1, n0, n1}
	for _, ranks := range []int{1, 2} {
		sent(t, ranks, func(w *par.World) {
			a := par.NewArray2[int](par.Block2(w, n0, n1))
			number := func() {
				par.ForLines2(a, 1, func(i int, row []int) {
					for j := range row {
						row[j] = i*n1 + j + 1
					}
				})
			}
			number()
			par.ForLines2(a, 0, func(j int, line []int) { w.Sync(); negate(line, size, [3]int{2: j}, [3]int{1, n0, 1}) })
			lines := negated(a.Gather())
			number()
			par.ForTiles2(a, 290, 4, func(i, j, m0, m1 int, tile []int) { negate(tile, size, [3]int{0, i, j}, [3]int{1, m0, m1}) })
			if tiles := negated(a.Gather()); !lines || !tiles {
				t.Errorf("on %d ranks, changes are lost", ranks)
			}
		})
	}
}

func TestLocalRowsAreNotCopied(t *testing.T) {
	sent(t, 3, func(w *par.World) {
		a, rows := par.NewArray2[int](par.Product(par.Block(w, 6), par.Cuts(w, 5))), make([][]int, 6)
		par.ForLines2(a, 1, func(i int, row []int) { rows[i] = row })
		a.Fill(7)
		for i, row := range rows {
			if row != nil && row[0] != 7 {
				t.Errorf("row %d was a copy", i)
			}
		}
	})
}

func TestLinesTakeOneExchangeEachWayIfTheyAreCut(t *testing.T) {
	const ranks = 3
	slabs := func(w *par.World) *par.Array3[int] { return par.NewArray3[int](par.Slabs(w, 6, 6, 6, 0)) }
	// Any batched block ends with a fence.
	fence := sent(t, ranks, func(w *par.World) { par.For3(slabs(w).Domain(), func(_, _, _ int) {}) }).Messages
	for axis, want := range []int64{2 * ranks * (ranks - 1), 0, 0} {
		s := sent(t, ranks, func(w *par.World) { par.ForLines3(slabs(w), axis, func(_, _ int, _ []int) {}) })
		if got := s.Messages - fence; got != want {
			t.Errorf("axis %d takes %d messages, want %d", axis, got, want)
		}
	}
}

func TestMisuseOfParts(t *testing.T) {
	matrix := func(w *par.World) *par.Array2[int] { return par.NewArray2[int](par.Block2(w, 6, 6)) }
	line := nextLine()
	fails(t, func(w *par.World) { par.ForLines2(matrix(w), 2, nil) }, line, "ForLines2 needs an axis from 0 to 1, not 2")
	line = nextLine()
	fails(t, func(w *par.World) { par.ForTiles2(matrix(w), 2, 0, nil) }, line, "ForTiles2 needs tiles whose sides are at least 1, not 0")
	line = nextLine()
	fails(t, func(w *par.World) { par.Slabs(w, 2, 2, 2, -1) }, line, "Slabs needs an axis from 0 to 2, not -1")
	line = nextLine()
	fails(t, func(w *par.World) { par.Pencils(w, 2, 2, 2, 3) }, line, "Pencils needs an axis from 0 to 2, not 3")

	for _, use := range []func(a *par.Array2[int]){
		func(a *par.Array2[int]) { a.Get(0, 0) },
		func(a *par.Array2[int]) { a.Set(0, 0, 1) },
	} {
		fails(t, func(w *par.World) {
			a := matrix(w)
			par.ForLines2(a, 0, func(int, []int) { use(a) })
		}, "parts_test.go:", "only through its slices")
	}
}

func TestFailureNamesItsPart(t *testing.T) {
	cube := func(w *par.World) *par.Array3[int] { return par.NewArray3[int](par.Block3(w, 6, 6, 6)) }
	fails(t, func(w *par.World) {
		par.ForLines3(cube(w), 0, func(j, k int, line []int) { line[j/5*(k/5)*6]++ })
	}, "parts_test.go:", "the thread of line (5, 5)")
	fails(t, func(w *par.World) {
		par.ForTiles3(cube(w), 4, 6, 3, func(i, _, k, _, _, _ int, tile []int) { tile[i*k*6]++ })
	}, "parts_test.go:", "the thread of the tile at (4, 0, 3)")
}

func TestSlabsAndPencils(t *testing.T) {
	sent(t, 4, func(w *par.World) {
		for axis := range 3 {
			slabs, pencils := par.Slabs(w, 4, 4, 4, axis), par.Pencils(w, 4, 4, 4, axis)
			for flat := range 64 {
				at := []int{flat / 16, flat / 4 % 4, flat % 4}
				others := slices.Delete(slices.Clone(at), axis, axis+1)
				slab, pencil := slabs.Owner(at[0], at[1], at[2]), pencils.Owner(at[0], at[1], at[2])
				if slab != at[axis] || pencil != others[0]/2*2+others[1]/2 {
					t.Errorf("for axis %d, %v is in slab %d and pencil %d", axis, at, slab, pencil)
				}
			}
		}
	})
}

package partition

import (
	"slices"
	"testing"
)

func TestGraph(t *testing.T) {
	mesh, grid := triangles(100), cube(20)
	for _, c := range []struct {
		name              string
		in                input
		size              int
		cut, bytes, calls int // at most
	}{
		{"mesh", mesh, 8, mesh.cut(mesh.blocks(100, 4, 2, 1)) * 11 / 10, 450_000, 200},
		{"cube", grid, 8, grid.cut(grid.blocks(20, 2, 2, 2)) * 13 / 10, 600_000, 200},
		{"path", paths(1, 20_000), 5, 6, 350_000, 200},
		{"short paths", paths(1000, 7), 3, 0, 80_000, 100},
		{"long paths", paths(5, 1000), 3, 4, 80_000, 100},
		{"isolated vertices", paths(5000, 1), 6, 0, 10_000, 50},
		{"star", stars(5000, 1), 4, 3800, 100_000, 200},
		{"stars", stars(6000, 12), 4, 0, 100_000, 150},
		{"power law", powerLaw(4000), 4, 6000, 300_000, 200}, // random owners cut 9,000
		{"complete", complete(60), 3, 1200, 6000, 10},
		{"fewer vertices than ranks", paths(1, 3), 7, 2, 1000, 10},
		{"no vertices", input{}, 3, 0, 200, 10},
		{"one rank", mesh, 1, 0, 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			n := len(c.in.rows)
			owners, cost := c.in.byGraph(evenShares(n, c.size))
			checkBalance(t, owners, n, c.size, 0.03)
			if cut := c.in.cut(owners); cut > c.cut || cost.bytes > c.bytes || cost.calls > c.calls {
				t.Errorf("the cut is %d, at a cost of %+v", cut, cost)
			}
		})
	}
}

func TestGraphCountsAnEdgeOnce(t *testing.T) {
	clean, random := triangles(50), newRandom()
	untidy := input{rows: make([][]int, len(clean.rows))}
	for v, row := range clean.rows {
		for _, u := range row {
			if u < v || random.IntN(2) == 0 {
				untidy.rows[v] = append(untidy.rows[v], slices.Repeat([]int{u, v}, 1+random.IntN(2))...)
			}
		}
	}
	starts := evenShares(len(clean.rows), 3)
	want, _ := clean.byGraph(starts)
	if got, _ := untidy.byGraph(starts); !slices.Equal(got, want) {
		t.Error("loops, and repeated and one-way edges, change the owners")
	}
}

func TestGraphFillsEmptyRanks(t *testing.T) {
	in := triangles(60)
	owners, _ := in.byGraph([]int{0, 0, 3000, 3000, 3600})
	checkBalance(t, owners, 3600, 4, 0.03)
	if cut, ideal := in.cut(owners), in.cut(in.blocks(60, 2, 2, 1)); cut > ideal*11/10 {
		t.Errorf("the cut is %d, and that of blocks %d", cut, ideal)
	}
}

func TestNoRankReceivesTheGraph(t *testing.T) {
	const n = 40_000
	if _, cost := paths(1, n).byGraph(evenShares(n, 8)); cost.received > 2*n {
		t.Errorf("a rank receives %d bytes of a path of %d vertices", cost.received, n)
	}
}

func TestPackRoundTrips(t *testing.T) {
	random := newRandom()
	for width := range 56 {
		var records []int
		sum, count := -5, 1+random.IntN(40)
		for range count {
			sum += random.IntN(8)
			records = append(records, random.IntN(1<<width)-1000, sum, 7)
		}
		b := pack(records, 3)
		if got := unpack(b, 3); !slices.Equal(got, records) {
			t.Fatalf("%v comes back as %v", records, got)
		}
		if most := count*(width+3)/8 + 18; len(b) > most {
			t.Errorf("%d records of %d bits take %d bytes", count, width+3, len(b))
		}
	}
}

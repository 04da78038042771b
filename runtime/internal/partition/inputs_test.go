package partition

import "math/rand/v2"

// An input is a graph, whose vertices may have coordinates.
type input struct {
	rows   [][]int
	points [][3]float64
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(17, 3)) }

func (in input) join(u, v int) {
	in.rows[u], in.rows[v] = append(in.rows[u], v), append(in.rows[v], u)
}

// lattice returns a shuffled grid in which each point is joined to those at the given steps from it.
func lattice(nx, ny, nz int, steps ...[3]int) input {
	n := nx * ny * nz
	in, number := input{make([][]int, n), make([][3]float64, n)}, newRandom().Perm(n)
	for i, v := range number {
		x, y, z := i/(ny*nz), i/nz%ny, i%nz
		in.points[v] = [3]float64{float64(x), float64(y), float64(z)}
		for _, s := range steps {
			if x+s[0] < nx && y+s[1] < ny && z+s[2] < nz {
				in.join(v, number[i+(s[0]*ny+s[1])*nz+s[2]])
			}
		}
	}
	return in
}

func triangles(n int) input {
	return lattice(n, n, 1, [3]int{1, 0, 0}, [3]int{0, 1, 0}, [3]int{1, 1, 0})
}

func cube(n int) input { return lattice(n, n, n, [3]int{1, 0, 0}, [3]int{0, 1, 0}, [3]int{0, 0, 1}) }

// paths returns count separate paths.
func paths(count, length int) input { return lattice(count, length, 1, [3]int{0, 1, 0}) }

// stars returns n vertices, of which the first few are hubs and the others their leaves.
func stars(n, hubs int) input {
	in := input{rows: make([][]int, n)}
	for v := hubs; v < n; v++ {
		in.join(v, v%hubs)
	}
	return in
}

// powerLaw joins each vertex to three earlier ones, which are drawn in proportion to their degrees.
func powerLaw(n int) input {
	in, random, ends := input{rows: make([][]int, n)}, newRandom(), []int{0}
	for v := 1; v < n; v++ {
		for range 3 {
			u := ends[random.IntN(len(ends))]
			in.join(u, v)
			ends = append(ends, u, v)
		}
	}
	return in
}

func complete(n int) input {
	in := input{rows: make([][]int, n)}
	for v := range n {
		for u := range v {
			in.join(u, v)
		}
	}
	return in
}

// blocks returns the owners that cut a lattice of the given side into so many blocks along each axis.
func (in input) blocks(side, bx, by, bz int) []int32 {
	owners := make([]int32, len(in.points))
	for v, p := range in.points {
		owners[v] = int32((int(p[0])*bx/side*by+int(p[1])*by/side)*bz + int(p[2])*bz/side)
	}
	return owners
}

func (in input) cut(owners []int32) int {
	arcs := 0
	for v, row := range in.rows {
		for _, u := range row {
			if owners[u] != owners[v] {
				arcs++
			}
		}
	}
	return arcs / 2
}

func (in input) byPoints(starts []int) ([]int32, cost) {
	return run(starts, func(g Group, lo, hi int) []int32 { return Points(g, starts, in.points[lo:hi]) })
}

func (in input) byGraph(starts []int) ([]int32, cost) {
	return run(starts, func(g Group, lo, hi int) []int32 {
		rowStarts, neighbours := []int{0}, []int(nil)
		for _, row := range in.rows[lo:hi] {
			neighbours = append(neighbours, row...)
			rowStarts = append(rowStarts, len(neighbours))
		}
		return Graph(g, starts, rowStarts, neighbours)
	})
}

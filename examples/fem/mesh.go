package main

import (
	"math"
	"math/big"

	"github.com/commopt/commopt/runtime/par"
)

type point struct{ x, y float64 }

func (p point) onBoundary() bool { return p.x == 0 || p.x == 1 || p.y == 0 || p.y == 1 }

// A triangle has the numbers of its nodes, anticlockwise.
type triangle [3]int32

type mesh struct {
	nodes     *par.Array[point]
	triangles *par.Array[triangle]
}

// A numbering gives n things the numbers k*stride modulo n.
type numbering struct{ n, stride, inverse int }

// newNumbering shuffles with a stride in the golden ratio to n, which sends neighbours far apart.
func newNumbering(n int, shuffle bool) numbering {
	if !shuffle {
		return numbering{n, 1, 1}
	}
	for stride := int(float64(n) / math.Phi); ; stride++ {
		if inverse := new(big.Int).ModInverse(big.NewInt(int64(stride)), big.NewInt(int64(n))); inverse != nil {
			return numbering{n, stride, int(inverse.Int64())}
		}
	}
}

func (s numbering) number(thing int) int32 { return int32(int64(thing) * int64(s.stride) % int64(s.n)) }
func (s numbering) thing(number int) int   { return int(int64(number) * int64(s.inverse) % int64(s.n)) }

// square cuts the unit square into n×n cells of two triangles. Each rank
// has a contiguous range of the numbers, as if it had read them from a file.
func square(w *par.World, n int, shuffle bool) mesh {
	ofNodes, ofTriangles := newNumbering((n+1)*(n+1), shuffle), newNumbering(2*n*n, shuffle)
	nodes, triangles := par.NewArray[point](par.Block(w, ofNodes.n)), par.NewArray[triangle](par.Block(w, ofTriangles.n))
	par.For(nodes.Domain(), func(i int) {
		k := ofNodes.thing(i)
		nodes.Set(i, point{float64(k%(n+1)) / float64(n), float64(k/(n+1)) / float64(n)})
	})
	par.For(triangles.Domain(), func(e int) {
		k := ofTriangles.thing(e)
		first := k/2 + k/2/n
		second, third := first+1, first+n+2
		if k%2 == 1 {
			second, third = third, first+n+1
		}
		triangles.Set(e, triangle{ofNodes.number(first), ofNodes.number(second), ofNodes.number(third)})
	})
	return mesh{nodes, triangles}
}

func (m mesh) byCoordinates() par.Domain {
	return par.ByCoordinates(m.nodes, func(p point) [3]float64 { return [3]float64{p.x, p.y} })
}

func (m mesh) byAdjacency() par.Domain {
	edges := par.NewLists[int32](m.nodes.Domain())
	par.For(m.triangles.Domain(), func(e int) {
		t := m.triangles.Get(e)
		for a := range 3 {
			edges.Append(int(t[a]), t[(a+1)%3])
		}
	})
	return par.ByAdjacency(edges, func(j int32) int { return int(j) })
}

// onto returns the mesh with its nodes on d, and each triangle with its first node. All keep their numbers.
func (m mesh) onto(d par.Domain) mesh {
	ofNodes, ofTriangles := par.NewArray[int32](d), par.NewArray[int32](m.triangles.Domain())
	par.For(d, func(i int) { ofNodes.Set(i, int32(d.Owner(i))) })
	par.For(m.triangles.Domain(), func(e int) { ofTriangles.Set(e, ofNodes.Get(int(m.triangles.Get(e)[0]))) })
	moved := mesh{par.NewArray[point](d), par.NewArray[triangle](par.ByOwner(ofTriangles))}
	moved.nodes.Copy(m.nodes)
	moved.triangles.Copy(m.triangles)
	return moved
}

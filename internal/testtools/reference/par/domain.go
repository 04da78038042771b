package par

import (
	"fmt"
	"iter"
	"slices"
)

// An index has three axes; a domain of fewer has length 1 on the others.
type index [3]int

// A box is an index space, and the part of it that has threads.
type box struct {
	w         *World
	n, lo, hi index
}

func newBox(w *World, n index) box {
	w.outside("making a domain")
	if min(n[0], n[1], n[2]) < 0 {
		panic(fmt.Sprint("negative size ", n))
	}
	return box{w: w, n: n, hi: n}
}

func (b box) slice(lo, hi index) box {
	for axis := range lo {
		b.lo[axis], b.hi[axis] = max(b.lo[axis], lo[axis]), min(b.hi[axis], hi[axis])
	}
	return b
}

func (b box) whole() box { return box{w: b.w, n: b.n, hi: b.n} }

// extent counts the threads along an axis.
func (b box) extent(axis int) int { return max(b.hi[axis]-b.lo[axis], 0) }

func (b box) size() int { return b.n[0] * b.n[1] * b.n[2] }

// offset returns the row-major position of x.
func (b box) offset(x index) (offset int) {
	for axis, n := range b.n {
		if x[axis] < 0 || x[axis] >= n {
			panic(fmt.Errorf("index out of range [%d] with length %d", x[axis], n))
		}
		offset = offset*n + x[axis]
	}
	return offset
}

func (b box) threads() iter.Seq[index] {
	return func(yield func(index) bool) {
		for i := b.lo[0]; i < b.hi[0]; i++ {
			for j := b.lo[1]; j < b.hi[1]; j++ {
				for k := b.lo[2]; k < b.hi[2]; k++ {
					if !yield(index{i, j, k}) {
						return
					}
				}
			}
		}
	}
}

// Domains of one, two and three dimensions. Layouts have no effect on results,
// so the constructors ignore them.
type (
	Domain  struct{ box }
	Domain2 struct{ box }
	Domain3 struct{ box }
)

func Block(w *World, n int) Domain            { return Domain{newBox(w, index{n, 1, 1})} }
func Cyclic(w *World, n int) Domain           { return Block(w, n) }
func BlockCyclic(w *World, n, _ int) Domain   { return Block(w, n) }
func Block2(w *World, n0, n1 int) Domain2     { return Domain2{newBox(w, index{n0, n1, 1})} }
func Block3(w *World, n0, n1, n2 int) Domain3 { return Domain3{newBox(w, index{n0, n1, n2})} }

func Slabs(w *World, n0, n1, n2, _ int) Domain3   { return Block3(w, n0, n1, n2) }
func Pencils(w *World, n0, n1, n2, _ int) Domain3 { return Block3(w, n0, n1, n2) }

func ByOwner[T Integer](owners *Array[T]) Domain                    { return owners.Domain() }
func ByCoordinates[T any](a *Array[T], _ func(T) [3]float64) Domain { return a.Domain() }
func ByAdjacency[T any](l *Lists[T], _ func(T) int) Domain          { return l.Domain() }

func Cuts(w *World, n int, cuts ...int) Domain {
	if !slices.IsSorted(slices.Concat([]int{0}, cuts, []int{n})) {
		panic(fmt.Sprint("bad cuts ", cuts))
	}
	return Block(w, n)
}

func Product(rows, columns Domain) Domain2 {
	return Block2(rows.w, rows.n[0], columns.n[0]).Slice(rows.lo[0], rows.hi[0], columns.lo[0], columns.hi[0])
}

func (d Domain) Len() int                { return d.extent(0) }
func (d Domain2) Dims() (n0, n1 int)     { return d.extent(0), d.extent(1) }
func (d Domain3) Dims() (n0, n1, n2 int) { return d.extent(0), d.extent(1), d.extent(2) }

func (d Domain) Owner(int) int            { return 0 }
func (d Domain2) Owner(int, int) int      { return 0 }
func (d Domain3) Owner(int, int, int) int { return 0 }

func (d Domain) Slice(lo, hi int) Domain {
	return Domain{d.slice(index{lo}, index{hi, 1, 1})}
}

func (d Domain2) Slice(lo0, hi0, lo1, hi1 int) Domain2 {
	return Domain2{d.slice(index{lo0, lo1}, index{hi0, hi1, 1})}
}

func (d Domain3) Slice(lo0, hi0, lo1, hi1, lo2, hi2 int) Domain3 {
	return Domain3{d.slice(index{lo0, lo1, lo2}, index{hi0, hi1, hi2})}
}

package par

import "fmt"

// lend runs a block with a thread for each part of a size, which has a copy of it until the block ends.
func (s *store[T]) lend(size index, body func(part box, values []T)) {
	s.box.w.outside("For")
	parts := s.box
	for axis, n := range size {
		if n < 1 {
			panic(fmt.Sprint("bad size ", size))
		}
		parts.hi[axis] = (s.box.n[axis] + n - 1) / n
	}
	s.lendEach(parts, size, body)
}

func (s *store[T]) lendEach(parts box, size index, body func(part box, values []T)) {
	boxes, copies := map[index]box{}, map[index][]T{}
	for x := range parts.threads() {
		lo := index{x[0] * size[0], x[1] * size[1], x[2] * size[2]}
		boxes[x] = s.box.slice(lo, index{lo[0] + size[0], lo[1] + size[1], lo[2] + size[2]})
		copies[x] = s.gatherBox(boxes[x])
	}
	s.lent = true
	parts.block(func(x index) { body(boxes[x], copies[x]) })
	s.lent = false
	for x, values := range copies {
		for at := range boxes[x].threads() {
			s.data[s.box.offset(at)], values = values[0], values[1:]
		}
	}
}

// lines has a thread even for a line without elements.
func (s *store[T]) lines(axis, dims int, body func(others []int, line []T)) {
	if axis < 0 || axis >= dims {
		panic(fmt.Sprint("bad axis ", axis))
	}
	parts, size := s.box, index{1, 1, 1}
	parts.hi[axis], size[axis] = 1, s.box.n[axis]
	s.lendEach(parts, size, func(b box, line []T) { body(append(b.lo[:axis:axis], b.lo[axis+1:]...), line) })
}

func ForLines2[T any](a *Array2[T], axis int, body func(i int, line []T)) {
	a.lines(axis, 2, func(at []int, line []T) { body(at[0], line) })
}

func ForLines3[T any](a *Array3[T], axis int, body func(i, j int, line []T)) {
	a.lines(axis, 3, func(at []int, line []T) { body(at[0], at[1], line) })
}

func ForTiles[T any](a *Array[T], n int, body func(i int, tile []T)) {
	a.lend(index{n, 1, 1}, func(b box, tile []T) { body(b.lo[0], tile) })
}

func ForTiles2[T any](a *Array2[T], n0, n1 int, body func(i, j, m0, m1 int, tile []T)) {
	a.lend(index{n0, n1, 1}, func(b box, tile []T) { body(b.lo[0], b.lo[1], b.extent(0), b.extent(1), tile) })
}

func ForTiles3[T any](a *Array3[T], n0, n1, n2 int, body func(i, j, k, m0, m1, m2 int, tile []T)) {
	a.lend(index{n0, n1, n2}, func(b box, tile []T) { body(b.lo[0], b.lo[1], b.lo[2], b.extent(0), b.extent(1), b.extent(2), tile) })
}

package parfile

import (
	"fmt"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/sharedfile"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
	"github.com/commopt/commopt/runtime/parfile/internal/vtk"
)

// A cellSource is the cells of a mesh, however the program keeps them.
type cellSource struct {
	kind       CellKind
	n, corners int // corners counts a point once for each of its cells
	open       func() fetchCells
}

// A fetchCells is collective. It returns this rank's n cells from a place on: the indices of their points
// end to end, and how many each has. They last until the next call.
type fetchCells func(place, n int) (indices []int64, lengths []int)

var indexType = npy.Native('i', 8)

func vertexCells(points int) cellSource {
	var indices []int64
	var lengths []int
	fetch := func(place, n int) ([]int64, []int) {
		indices, lengths = resized(indices, n), resized(lengths, n)
		for k := range n {
			indices[k], lengths[k] = int64(place+k), 1
		}
		return indices, lengths
	}
	return cellSource{0, points, points, func() fetchCells { return fetch }}
}

func cellsOf(t *team, p Part) (c cellSource, _ error) {
	if p.kind < Curves || p.kind > Solids {
		return c, fmt.Errorf("%s: the kind %d is not Curves, Polygons or Solids", p.label(), p.kind)
	}
	convert, err := p.numbers(indexType, "iu")
	if err != nil {
		return c, fmt.Errorf("%s: %w", p.label(), err)
	}
	// Taken as signed, every uint64 gets as far as the check of its range.
	for k, m := range convert.Moves {
		if m.From.Type.Size == indexType.Size {
			convert.Moves[k].From.Type = indexType
		}
	}
	if p.openLists != nil {
		return listedCells(t, p, convert), nil
	}
	each := convert.To / indexType.Size
	return cellSource{p.kind, p.shape[0], p.shape[0] * each, func() fetchCells {
		from := p.open()
		owners := &mover{team: t, layout: from.Layout, width: convert.From, share: from.elements()}
		var elements []byte
		var indices []int64
		var lengths []int
		return func(place, n int) ([]int64, []int) {
			elements, indices, lengths = resized(elements, n*convert.From), resized(indices, n*each), resized(lengths, n)
			owners.collect(place, elements)
			convert.Apply(element.BytesIn(indices), elements)
			for k := range lengths {
				lengths[k] = each
			}
			return indices, lengths
		}
	}}, nil
}

// A rowShare is this rank's part of a Lists, as bytes.
type rowShare struct {
	layout *layout.Layout
	total  int // of the rows' lengths
	row    func(offset int) []byte
}

func rowShareOf[T any](s share[[]T]) rowShare {
	rows := s.elements()
	total := 0
	for _, row := range rows {
		total += len(row)
	}
	return rowShare{s.Layout, total, func(offset int) []byte { return element.BytesIn(rows[offset]) }}
}

// listedCells is collective, since the size of the file depends on all the rows.
func listedCells(t *team, p Part, convert npy.Conversion) cellSource {
	from := p.openLists()
	_, corners := t.sums(from.total)
	owners := &mover{team: t, layout: from.layout}
	var rows [][]byte
	var elements []byte
	var indices []int64
	var lengths []int
	return cellSource{p.kind, p.shape[0], corners, func() fetchCells {
		return func(place, n int) ([]int64, []int) {
			rows, elements, lengths = resized(rows, n), elements[:0], lengths[:0]
			owners.collectRows(place, rows, from.row)
			for _, row := range rows {
				elements, lengths = append(elements, row...), append(lengths, len(row)/convert.From)
			}
			indices = resized(indices, len(elements)/convert.From)
			convert.Apply(element.BytesIn(indices), elements)
			return indices, lengths
		}
	}}
}

// addCells adds the three arrays in which VTK keeps cells.
func (f *vtkFile) addCells(cells cellSource, points int) {
	connectivity := &vtk.Array{Section: vtk.Cells, Name: "connectivity", Type: indexType, Components: 1, Tuples: cells.corners}
	offsets := &vtk.Array{Section: vtk.Cells, Name: "offsets", Type: indexType, Components: 1, Tuples: cells.n}
	types := &vtk.Array{Section: vtk.Cells, Name: "types", Type: npy.Native('u', 1), Components: 1, Tuples: cells.n}
	f.arrays = append(f.arrays, connectivity, offsets, types)
	f.steps = append(f.steps, func(file *sharedfile.File) error {
		// The pieces are in turn, since where a cell goes depends on all before it.
		plan := newSchedule(f.team, cells.n, indexType.Size*(4+cells.corners/max(cells.n, 1)), true)
		fetch, done := cells.open(), 0
		var ends []int64
		var shapes []byte
		for round := range plan.rounds() {
			f.meter.Show("writing Cells", int64(round), int64(plan.rounds()))
			place, n := plan.mine(round)
			indices, lengths := fetch(place, n)
			ends, shapes = resized(ends, n), resized(shapes, n)
			if err := f.agree(classify(shapes, cells.kind, place, indices, lengths, points)); err != nil {
				return err
			}
			before, total := f.sums(len(indices))
			end := done + before
			_, _ = file.WriteAt(element.BytesIn(indices), connectivity.At+int64(end*indexType.Size))
			for k, length := range lengths {
				end += length
				ends[k] = int64(end)
			}
			_, _ = file.WriteAt(element.BytesIn(ends), offsets.At+int64(place*indexType.Size))
			_, _ = file.WriteAt(shapes, types.At+int64(place))
			if err := file.Settle(); err != nil {
				return err
			}
			done += total
		}
		return nil
	})
}

// classify finds VTK's types for the cells from a place on, or the first that is wrong.
func classify(types []byte, kind CellKind, place int, indices []int64, lengths []int, points int) error {
	family := &vtk.Families[kind]
	for k, n := range lengths {
		if k > 0 && n == lengths[k-1] {
			types[k] = types[k-1]
		} else if types[k] = family.Type(n); types[k] == 0 {
			return fmt.Errorf("cell %d has %d points, and %s", place+k, n, family.Rule)
		}
		for _, i := range indices[:n] {
			if i < 0 || i >= int64(points) {
				return fmt.Errorf("cell %d refers to point %d, but there are %d points, which count from 0", place+k, i, points)
			}
		}
		indices = indices[n:]
	}
	return nil
}

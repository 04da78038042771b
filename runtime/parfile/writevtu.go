package parfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
	"github.com/commopt/commopt/runtime/parfile/internal/vtk"
)

// WriteVTU saves points, or a mesh, as a VTK unstructured grid, for ParaView.
//
// One part is [Points], and at most one is [Cells] or [CellLists]. Without cells, each point is a cell
// by itself, so that it is drawn. The others are [PointData] and [CellData], with an element for
// each point or cell. The parts may be in any layouts. The file appears whole or not at all.
func WriteVTU(w *par.World, path string, parts ...Part) error {
	return asTeam(w, "WriteVTU", path, func(t *team) error {
		return writeVTK(t, ".vtu", func(f *vtkFile) (vtk.Dataset, error) { return f.planMesh(parts) })
	})
}

func (f *vtkFile) planMesh(parts []Part) (none vtk.Dataset, err error) {
	in := map[vtk.Section][]Part{}
	for _, p := range parts {
		in[p.section] = append(in[p.section], p)
	}
	if in[""] != nil {
		return none, errZeroPart
	}
	if len(in[vtk.Points]) != 1 || len(in[vtk.Cells]) > 1 {
		return none, fmt.Errorf("a mesh takes Points once, and Cells or CellLists at most once, but these are given %d and %d times", len(in[vtk.Points]), len(in[vtk.Cells]))
	}
	points := in[vtk.Points][0]
	if err := f.addPoints(points); err != nil {
		return none, err
	}
	cells := vertexCells(points.shape[0])
	for _, p := range in[vtk.Cells] {
		if cells, err = cellsOf(f.team, p); err != nil {
			return none, err
		}
	}
	f.addCells(cells, points.shape[0])
	for _, p := range slices.Concat(in[vtk.PointData], in[vtk.CellData]) {
		n, of := points.shape[0], "points"
		if p.section == vtk.CellData {
			n, of = cells.n, "cells"
		}
		if !slices.Equal(p.shape, []int{n}) {
			return none, fmt.Errorf("%s has the shape %v, and the mesh has %d %s", p.label(), p.shape, n, of)
		}
		if err := f.addData(p); err != nil {
			return none, err
		}
	}
	return vtk.Mesh(points.shape[0], cells.n), nil
}

func (f *vtkFile) addPoints(p Part) error {
	as := npy.Native('f', 8)
	convert, err := p.numbers(as, "fiu")
	if n := convert.To / as.Size; err == nil && n > 3 {
		err = fmt.Errorf("a position has at most 3 numbers, and not %d; name the fields that hold it", n)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.label(), err)
	}
	f.addOutputs(p, output{&vtk.Array{Section: vtk.Points, Name: "Points", Type: as, Components: 3}, convert})
	return nil
}

// numbers returns how to get the part's chosen fields, which have to be of some classes, as one row of a type.
func (p Part) numbers(as npy.Type, classes string) (npy.Conversion, error) {
	item, err := npy.ItemOf(p.element)
	convert := npy.Conversion{From: item.Size}
	if err != nil {
		return convert, err
	}
	var chosen []npy.Field
	for _, name := range p.fields {
		before := len(chosen)
		for _, field := range item.Fields {
			if strings.HasPrefix(field.Name+".", name+".") {
				chosen = append(chosen, field)
			}
		}
		if len(chosen) == before && !item.IsRecord() {
			return convert, errors.New("the elements are not structs, so they have no fields to name")
		} else if len(chosen) == before {
			return convert, fmt.Errorf("there is no field %q, only %s", name, item.Names())
		}
	}
	if chosen == nil {
		chosen = item.Fields
	}
	for _, field := range chosen {
		if strings.IndexByte(classes, field.Type.Class) < 0 {
			return convert, fmt.Errorf("a %s%s cannot say where a point is; name the fields that do", field.Go, inField(field))
		}
		convert.Append(field, as)
	}
	return convert, nil
}

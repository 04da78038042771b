package parfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/vtk"
)

// A Grid says where in space the points of a regular grid are. The zero Grid puts them at their indices.
type Grid struct {
	Origin  [3]float64 // of the first point, which is the lowest corner of the first cell
	Spacing [3]float64 // between points, along x, y and z; 0 stands for 1, and an axis that the arrays lack needs none
}

// WriteVTI saves arrays of one, two or three dimensions as a VTK image, for ParaView.
// The first index runs along x, the second along y, and the third along z.
//
// The parts are [PointData] and [CellData], in any layouts. Those of one kind have one shape, and
// there is one more point than cells along each axis. The file appears whole or not at all.
func WriteVTI(w *par.World, path string, grid Grid, parts ...Part) error {
	return asTeam(w, "WriteVTI", path, func(t *team) error {
		return writeVTK(t, ".vti", func(f *vtkFile) (vtk.Dataset, error) { return f.planImage(grid, parts) })
	})
}

func (f *vtkFile) planImage(grid Grid, parts []Part) (none vtk.Dataset, _ error) {
	for axis, step := range grid.Spacing {
		if end := grid.Origin[axis] + step; step < 0 || math.IsNaN(end) || math.IsInf(end, 0) {
			return none, fmt.Errorf("the grid has the origin %v and the spacing %v; want finite numbers, and no negative spacing", grid.Origin, grid.Spacing)
		}
	}
	if len(parts) == 0 {
		return none, errors.New("there is no PointData or CellData to write")
	}
	for _, p := range parts {
		switch first := parts[0]; {
		case p.section == "":
			return none, errZeroPart
		case p.section != vtk.PointData && p.section != vtk.CellData:
			return none, fmt.Errorf("a grid has its own %s; WriteVTU writes a mesh", p.section)
		case slices.Contains(p.shape, 0):
			return none, fmt.Errorf("%s is empty", p.label())
		case !slices.Equal(p.gridCells(), first.gridCells()):
			return none, fmt.Errorf("%s has the shape %v, which does not go with the %v of %s: a grid has one shape, with one more point than cells along each axis",
				p.label(), p.shape, first.shape, first.label())
		}
		if err := f.addData(p); err != nil {
			return none, err
		}
	}
	var cells [3]int
	copy(cells[:], parts[0].gridCells())
	for axis, step := range grid.Spacing {
		unset := 1.0
		if dims := len(parts[0].shape); axis >= dims {
			unset = slices.Min(grid.Spacing[:dims]) // ParaView draws nothing of flat cells that are much deeper than the grid is wide
		}
		grid.Spacing[axis] = cmp.Or(step, unset)
	}
	return vtk.Image(cells, grid.Origin, grid.Spacing), nil
}

// gridCells returns how many cells the part's grid has along each axis.
func (p Part) gridCells() []int {
	cells := slices.Clone(p.shape)
	if p.section == vtk.PointData {
		for axis := range cells {
			cells[axis]--
		}
	}
	return cells
}

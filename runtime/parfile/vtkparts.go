package parfile

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/vtk"
)

// A Part is an array with the role that it has in a VTK file. It refers to the array, and copies
// nothing: [WriteVTI] and [WriteVTU] write what the array holds when they are called.
type Part struct {
	section vtk.Section
	name    string
	fields  []string // those of the element that are wanted, or none for all
	kind    CellKind
	element reflect.Type
	shape   []int

	// Opening a layout by owner is collective and makes a copy, so it waits until the part is written.
	open      func() share[byte]
	openLists func() rowShare // in place of open
}

// A CellKind says how many dimensions the cells of a mesh have. The number of a cell's points then gives its shape.
type CellKind int

// The points of a cell are in VTK's order, which docs/reference/formats.md#vtk shows.
const (
	Curves   CellKind = 1 + iota // a line has 2 points, and a chain of lines more
	Polygons                     // a triangle has 3 points, a quadrilateral 4, and other polygons more
	Solids                       // a tetrahedron has 4 points, a pyramid 5, a wedge 6 and a hexahedron 8
)

// anyArray has a method so that a call can infer T.
type anyArray[T any] interface {
	*par.Array[T] | *par.Array2[T] | *par.Array3[T]
	Gather() []T
}

// PointData makes an Array, an Array2 or an Array3 the values at the points of a grid or a mesh.
//
// A struct gives a field for each of its own, called "name.Field", or just "Field" if name is empty.
// The tag `parfile:"other"` renames a field, and `parfile:"-"` leaves it out. An array of 3 floats is
// a vector, and so is one of 2, with 0 for z. A bool is 0 or 1, and a complex number has two components.
func PointData[T any, A anyArray[T]](name string, a A) Part {
	return arrayPart[T](Part{section: vtk.PointData, name: name}, a)
}

// CellData is [PointData] for the values in the cells.
func CellData[T any, A anyArray[T]](name string, a A) Part {
	return arrayPart[T](Part{section: vtk.CellData, name: name}, a)
}

// Points gives the positions of a mesh's points, as 1, 2 or 3 numbers each. If the elements
// hold more than that, name the fields to take: Points(bodies, "Pos") or Points(nodes, "X", "Y").
func Points[T any](a *par.Array[T], fields ...string) Part {
	return arrayPart[T](Part{section: vtk.Points, fields: fields}, a)
}

// Cells gives a mesh's cells, each as the indices of its points, such as a [3]int for a
// triangle. If the elements hold more than that, name the fields to take, as for [Points].
// Indices count from 0. One that is out of range is an error, and so is a number of points
// that the kind does not have.
func Cells[T any](kind CellKind, a *par.Array[T], fields ...string) Part {
	return arrayPart[T](Part{section: vtk.Cells, kind: kind, fields: fields}, a)
}

// CellLists is [Cells] for a mesh whose cells differ in shape. Each row is one cell.
func CellLists[T par.Integer](kind CellKind, l *par.Lists[T]) Part {
	return Part{section: vtk.Cells, kind: kind, element: reflect.TypeFor[T](), shape: []int{l.Len()},
		openLists: func() rowShare { return rowShareOf(listsShare(l)) }}
}

func arrayPart[T any](p Part, a any) Part {
	p.element = reflect.TypeFor[T]()
	switch a := a.(type) {
	case *par.Array[T]:
		p.shape, p.open = []int{a.Len()}, func() share[byte] { return memoryOf(arrayShare[T](a)) }
	case *par.Array2[T]:
		n0, n1 := a.Dims()
		p.shape, p.open = []int{n0, n1}, func() share[byte] { return memoryOf(arrayShare[T](a)) }
	case *par.Array3[T]:
		n0, n1, n2 := a.Dims()
		p.shape, p.open = []int{n0, n1, n2}, func() share[byte] { return memoryOf(arrayShare[T](a)) }
	}
	return p
}

var errZeroPart = errors.New("a Part is the zero value; make it with PointData, CellData, Points, Cells or CellLists")

func (p Part) label() string {
	if p.name == "" {
		return fmt.Sprintf("%s of %v", p.section, p.element)
	}
	return fmt.Sprintf("%s %q", p.section, p.name)
}

package vtk

// A Family is the types of cell that have one number of dimensions.
type Family struct {
	Rule string // of how many points a cell may have

	fixed      map[int]byte // VTK's number for a cell, by its points
	open       byte         // and for any other
	openPoints int          // that has at least so many
}

// Families is indexed by the number of dimensions.
var Families = [4]Family{
	{"a vertex has 1", map[int]byte{1: 1}, 0, 0},
	{"a curve has at least 2", map[int]byte{2: 3}, 4, 2},
	{"a polygon has at least 3", map[int]byte{3: 5, 4: 9}, 7, 3},
	{"a solid has 4, 5, 6 or 8", map[int]byte{4: 10, 5: 14, 6: 13, 8: 12}, 0, 0},
}

// Type returns VTK's number for a cell of so many points, or 0 if there is no such cell.
func (f *Family) Type(points int) byte {
	if t, ok := f.fixed[points]; ok || points < f.openPoints {
		return t
	}
	return f.open
}

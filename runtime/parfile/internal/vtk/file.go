// Package vtk owns VTK's XML formats: the text around the arrays of a .vti or a .vtu, the numbers of
// the cell types, and .pvd collections. It knows nothing of ranks.
//
// The arrays follow the text as raw bytes, so the place of each number is known before any is written.
package vtk

import (
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/commopt/commopt/runtime/parfile/internal/npy"
)

// A Section is the part of a file that an array belongs to.
type Section string

// These are the sections, in a file's order.
const (
	PointData Section = "PointData"
	CellData  Section = "CellData"
	Points    Section = "Points"
	Cells     Section = "Cells"
)

// An Array is a tuple of numbers for each point or cell.
type Array struct {
	Section    Section
	Name       string
	Type       npy.Type // a complex number is two components
	Components int
	Tuples     int
	At         int64 // of its first number in the file, which Frame sets
}

// TupleBytes returns the size of a tuple.
func (a *Array) TupleBytes() int { return a.Components * a.Type.Size }

func (a *Array) bytes() int64 { return int64(a.Tuples) * int64(a.TupleBytes()) }

// A Dataset is what the arrays describe.
type Dataset struct{ kind, attributes, piece string }

// Image returns a grid that has so many cells along x, y and z.
func Image(cells [3]int, origin, spacing [3]float64) Dataset {
	extent := fmt.Sprintf(`"0 %d 0 %d 0 %d"`, cells[0], cells[1], cells[2])
	triple := func(v [3]float64) string { return fmt.Sprintf(`"%v %v %v"`, v[0], v[1], v[2]) }
	return Dataset{"ImageData", " WholeExtent=" + extent + " Origin=" + triple(origin) + " Spacing=" + triple(spacing), " Extent=" + extent}
}

// Mesh returns an unstructured grid.
func Mesh(points, cells int) Dataset {
	return Dataset{kind: "UnstructuredGrid", piece: fmt.Sprintf(` NumberOfPoints="%d" NumberOfCells="%d"`, points, cells)}
}

// A Filler is some of the bytes of a file that are not the numbers of an array.
type Filler struct {
	At    int64
	Bytes []byte
}

// Frame gives each array its place, and returns the rest of the file, of which the first part is the XML.
func (d Dataset) Frame(arrays []*Array) ([]Filler, error) {
	const lengthBytes = 8 // before each array
	offsets, end := map[*Array]int64{}, int64(0)
	for _, a := range arrays {
		offsets[a], end = end, end+lengthBytes+a.bytes()
	}
	order := "LittleEndian"
	if npy.Native('u', 8).Big {
		order = "BigEndian"
	}
	text := fmt.Appendf(nil, "%s<VTKFile type=%q version=\"1.0\" byte_order=%q header_type=\"UInt64\">\n  <%s%s>\n    <Piece%s>\n",
		xml.Header, d.kind, order, d.kind, d.attributes, d.piece)
	for _, section := range []Section{PointData, CellData, Points, Cells} {
		element, err := section.element(arrays, offsets)
		if err != nil {
			return nil, err
		}
		text = append(text, element...)
	}
	text = fmt.Appendf(text, "    </Piece>\n  </%s>\n  <AppendedData encoding=\"raw\">\n_", d.kind)

	frame, start := []Filler{{0, text}}, int64(len(text))
	for _, a := range arrays {
		frame = append(frame, Filler{start + offsets[a], binary.NativeEndian.AppendUint64(nil, uint64(a.bytes()))})
		a.At = start + offsets[a] + lengthBytes
	}
	return append(frame, Filler{start + end, []byte("\n  </AppendedData>\n</VTKFile>\n")}), nil
}

var typeNames = map[byte]string{'b': "UInt", 'u': "UInt", 'i': "Int", 'f': "Float", 'c': "Float"}

// element describes a section's arrays. It names the first scalar and the first vector, which viewers then start with.
func (s Section) element(arrays []*Array, offsets map[*Array]int64) (string, error) {
	var list, scalars, vectors string
	seen := map[string]bool{}
	for _, a := range arrays {
		if a.Section != s {
			continue
		}
		if err := checkText("the name", a.Name); err != nil {
			return "", err
		}
		if seen[a.Name] {
			return "", fmt.Errorf("two fields of the %s are named %q; give their arrays different names", s, a.Name)
		}
		seen[a.Name] = true
		name, size, components, labels := escaped(a.Name), a.Type.Size, a.Components, ""
		if a.Type.Class == 'c' {
			if size, components = size/2, 2*components; components == 2 {
				labels = ` ComponentName0="re" ComponentName1="im"`
			}
		}
		list += fmt.Sprintf("        <DataArray type=\"%s%d\" Name=\"%s\" NumberOfComponents=\"%d\"%s format=\"appended\" offset=\"%d\"/>\n",
			typeNames[a.Type.Class], 8*size, name, components, labels, offsets[a])
		switch {
		case s != PointData && s != CellData:
		case scalars == "" && components == 1:
			scalars = ` Scalars="` + name + `"`
		case vectors == "" && components == 3 && a.Type.Class == 'f':
			vectors = ` Vectors="` + name + `"`
		}
	}
	if list == "" {
		return "", nil
	}
	return fmt.Sprintf("      <%s%s%s>\n%s      </%[1]s>\n", s, scalars, vectors, list), nil
}

// checkText refuses what XML cannot hold, which escaping would silently replace.
func checkText(what, text string) error {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) || strings.ContainsAny(text, "\ufffe\uffff") {
		return fmt.Errorf("%s %q has a control character, or is not UTF-8", what, text)
	}
	return nil
}

func escaped(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder cannot fail
	return b.String()
}

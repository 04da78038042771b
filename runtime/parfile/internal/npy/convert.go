package npy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/commopt/commopt/runtime/parfile/internal/fields"
	"github.com/commopt/commopt/runtime/parfile/internal/scalar"
)

// A Conversion makes items of one kind from those of another.
type Conversion struct {
	From, To int // the sizes of the items
	Moves    []Move
}

// A Move fills one field from another of the same shape. A field that changes its type has to be aligned where it lands.
type Move struct{ From, To Field }

// Append adds a field, as numbers of some type, to the end of the items that are made.
func (c *Conversion) Append(f Field, as Type) {
	to := f
	to.Offset, to.Type = c.To, as
	c.Moves, c.To = append(c.Moves, Move{f, to}), c.To+to.Bytes()
}

// Match finds each field of an item in memory among a file's, by its name or else by that in another case.
func Match(file, memory Item) (Conversion, error) {
	c := Conversion{From: file.Size, To: memory.Size}
	if file.IsRecord() && !memory.IsRecord() {
		return c, fmt.Errorf("the elements are records, with the fields %s; read them into a struct", file.Names())
	} else if memory.IsRecord() && !file.IsRecord() {
		return c, errors.New("the elements are plain numbers, and a struct needs records; read a row into an array such as [3]float64")
	}
	for _, to := range memory.Fields {
		from, err := file.find(to.Name)
		switch {
		case err != nil:
			return c, err
		case !from.Type.IsNumber():
			return c, fmt.Errorf("the field %q does not hold bools, integers, floats of up to 64 bits or pairs of those", from.Name)
		case !slices.Equal(from.Shape, to.Shape):
			return c, fmt.Errorf("the field %q has the shape %.80s, but %s in the struct", from.Name, Tuple(from.Shape), Tuple(to.Shape))
		case slices.ContainsFunc(c.Moves, func(m Move) bool { return m.From.Name == from.Name }):
			return c, fmt.Errorf("the field %q would fill two of the struct's, whose names differ only in case", from.Name)
		}
		c.Moves = append(c.Moves, Move{from, to})
	}
	return c, nil
}

func (it Item) find(name string) (Field, error) {
	var alike []Field
	for _, f := range it.Fields {
		if f.Name == name {
			return f, nil
		} else if strings.EqualFold(f.Name, name) {
			alike = append(alike, f)
		}
	}
	if len(alike) != 1 {
		return Field{}, fmt.Errorf("the records have no field %q, only %s; the tag `parfile:\"name\"` gives a struct's field another name", name, it.Names())
	}
	return alike[0], nil
}

// A Misfit is a number that its new type cannot hold.
type Misfit struct {
	Move
	Item  int
	Value scalar.Value
}

// Apply fills the fields of as many items as raw has, and leaves the bytes between them alone.
// It returns the first number that does not fit, if there is one. It swaps the bytes in raw if they are foreign.
func (c Conversion) Apply(items, raw []byte) (first *Misfit) {
	n := len(raw) / c.From
	for _, m := range c.Moves {
		if n == 0 {
			break
		}
		into, from := items[m.To.Offset:], raw[m.From.Offset:]
		t := m.From.Type
		if t.Big != hostIsBig {
			t.Big = hostIsBig
			for k := range n {
				t.swap(from[k*c.From:][:m.From.Bytes()])
			}
		}
		if t == m.To.Type && t.Class != 'b' { // NumPy takes any byte for a bool, and Go does not
			fields.Copy(into, c.To, from, c.From, m.From.Bytes(), n)
		} else if misfit := c.convert(m, into, from, n); misfit != nil {
			first, n = misfit, misfit.Item
		}
	}
	return first
}

func (c Conversion) convert(m Move, into, from []byte, n int) *Misfit {
	t, as, count := m.From.Type, m.To.Type, Len(m.From.Shape)
	store := scalar.Storer(as.Class, as.Size)
	for k := range n {
		for j := range count {
			if v := t.value(from[k*c.From+j*t.Size:][:t.Size]); !store(unsafe.Pointer(&into[k*c.To+j*as.Size]), v) {
				return &Misfit{m, k, v}
			}
		}
	}
	return nil
}

func (t Type) swap(numbers []byte) {
	width := t.Size
	if t.Class == 'c' {
		width /= 2
	}
	for word := range slices.Chunk(numbers, width) {
		slices.Reverse(word)
	}
}

// Package table owns how the rows of a CSV or TSV file stand for the elements of an array.
package table

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"

	"github.com/commopt/commopt/runtime/parfile/internal/fields"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// A Column is the part of an element that one cell stands for.
type Column struct {
	Name         string
	offset, size int
	class        byte // NumPy's letter: b, i, u, f, or S for text
}

// anonymous names the columns of an element that is not a struct.
const anonymous = "value"

// An Element is the columns of a type.
type Element struct {
	Columns []Column
	Size    int
	named   bool
}

// ElementOf gives a column to each number of a type, and to each array of bytes.
func ElementOf(t reflect.Type) (Element, error) {
	list, err := fields.Of(t)
	if err != nil {
		return Element{}, err
	}
	e := Element{Size: int(t.Size()), named: list[0].Name != ""}
	for _, f := range list {
		c, shape := Column{cmp.Or(f.Name, anonymous), f.Offset, f.Size, classOf(f.Kind)}, f.Shape
		if last := len(shape) - 1; f.Kind == reflect.Uint8 && last >= 0 {
			c.size, c.class, shape = shape[last], 'S', shape[:last]
		}
		if len(e.Columns)+f.Len()*f.Size/c.size > text.MaxColumns {
			return Element{}, fmt.Errorf("the element type %v has more than 65,536 columns", t)
		}
		e.add(c, shape)
	}
	return e, nil
}

// add appends the columns of an array of c, and returns its size.
func (e *Element) add(c Column, shape []int) (size int) {
	switch {
	case len(shape) > 0:
		for i := range shape[0] {
			size += e.add(Column{fields.Join(c.Name, strconv.Itoa(i)), c.offset + size, c.size, c.class}, shape[1:])
		}
		return size
	case c.class == 'c':
		e.Columns = append(e.Columns, Column{c.Name + ".re", c.offset, c.size / 2, 'f'}, Column{c.Name + ".im", c.offset + c.size/2, c.size / 2, 'f'})
	default:
		e.Columns = append(e.Columns, c)
	}
	return c.size
}

func classOf(kind reflect.Kind) byte {
	switch {
	case kind == reflect.Bool:
		return 'b'
	case kind <= reflect.Int64:
		return 'i'
	case kind <= reflect.Uintptr:
		return 'u'
	case kind <= reflect.Float64:
		return 'f'
	}
	return 'c'
}

// Renamed returns the first columns, under the names that the user has given, or all if there are none.
func (e Element) Renamed(names []string) (Element, error) {
	if len(names) > len(e.Columns) {
		return e, fmt.Errorf("parfile.WithColumns names %d columns, but an element has room for %d", len(names), len(e.Columns))
	}
	if len(names) > 0 {
		e.Columns, e.named = append([]Column(nil), e.Columns[:len(names)]...), true
	}
	for k, name := range names {
		e.Columns[k].Name = name
	}
	return e, nil
}

func (c Column) typeName() string {
	if c.class == 'b' {
		return "bool"
	}
	return map[byte]string{'i': "int", 'u': "uint"}[c.class] + strconv.Itoa(8*c.size)
}

package ir

import (
	"go/token"
	"go/types"
	"strings"
)

// A Cell stands for some memory: a variable by its position, the fields of a name and a type, or else all that is reached in one way and has one type.
type Cell struct {
	Pos   token.Pos
	Field string
	Reach Reach
	Type  string
}

// CellOf returns that of a variable or a field. A field has no one position, since a
// struct type may be written out twice, and a pointer converted to another like it.
func CellOf(obj types.Object) Cell {
	if v, ok := obj.(*types.Var); ok && v.IsField() {
		return Cell{Field: v.Name(), Type: TypeKey(v.Origin().Type())}
	}
	return Cell{Pos: obj.Pos()}
}

// A Reach is a way to memory that has no name.
type Reach uint8

// The ways.
const (
	AsElement Reach = iota + 1 // of a slice, an array or a map
	ByPointer
	byName // a variable or a field that a pointer may refer to; a set has this for what it reads
)

// Cells is a set of them, each with what to call it.
type Cells map[Cell]string

// AddObject adds a variable or a field, with all that it holds.
func (c Cells) AddObject(obj types.Object) {
	c[CellOf(obj)] = obj.Name()
	c.addParts(obj.Type(), c.AddObject)
}

// AddRead is AddObject for one that is read, and may be assigned through a pointer.
func (c Cells) AddRead(obj types.Object) {
	c[CellOf(obj)] = obj.Name()
	c.add(byName, obj.Type(), "")
	c.addParts(obj.Type(), c.AddRead)
}

// AddAliases adds all that a store through a pointer to a type may assign.
func (c Cells) AddAliases(t types.Type) {
	c.add(byName, t, "a variable")
	c.AddUnnamed(AsElement, t)
}

// AddUnnamed adds the memory of a type that is reached in one way, with all that it holds.
func (c Cells) AddUnnamed(reach Reach, t types.Type) {
	c.add(reach, t, [...]string{AsElement: "an element", ByPointer: "a variable"}[reach])
	c.addParts(t, c.AddObject)
}

func (c Cells) add(reach Reach, t types.Type, what string) {
	cell := Cell{Reach: reach, Type: TypeKey(t.Underlying())}
	if Generic(t) || strings.Contains(cell.Type, anyType) {
		cell.Type = "" // any
	}
	c[cell] = what + " of type " + types.TypeString(t, (*types.Package).Name)
}

// AddElements adds those of a container, if t is one.
func (c Cells) AddElements(t types.Type) {
	switch u := Core(t).(type) {
	case *types.Pointer:
		if _, isArray := Core(u.Elem()).(*types.Array); isArray {
			c.AddElements(u.Elem())
		}
	case interface{ Elem() types.Type }:
		c.AddUnnamed(AsElement, u.Elem())
	}
}

func (c Cells) addParts(t types.Type, addField func(types.Object)) {
	switch u := Core(t).(type) {
	case *types.Struct:
		for field := range u.Fields() {
			addField(field.Origin())
		}
	case *types.Array:
		c.AddUnnamed(AsElement, u.Elem())
	}
}

// Meet returns the first name of a cell of c that may be one of another set, or "".
func (c Cells) Meet(other Cells) (first string) {
	for cell, name := range c {
		_, shared := other[cell]
		if _, any := other[Cell{Reach: cell.Reach}]; cell.Reach != 0 && !shared {
			shared = any || cell.Type == "" && other.reaches(cell.Reach)
		}
		if shared && (first == "" || name < first) {
			first = name
		}
	}
	return first
}

func (c Cells) reaches(reach Reach) bool {
	for cell := range c {
		if cell.Reach == reach {
			return true
		}
	}
	return false
}

// A Chaining says that a kernel may be put off, to run with those of the next blocks.
type Chaining struct {
	// Changing is what the program may assign meanwhile. The kernel copies what it uses of that, if it can.
	Changing Cells
	// Lazy gets what it reads, besides those copies, when it runs.
	Lazy Cells
	// AnyRank says that its threads do the same on whichever rank they run, so that a halo may be deep.
	AnyRank bool
	// Edge is set if it can set the boundary of a grid in a deep halo. The shifts of one step hold side by side, and the steps add up.
	Edge [][]Shift
}

// A Shift leads from an element that a thread sets to one that this depends on. It has a shared number for each axis.
type Shift []*Expr

package effects

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// heapOf is the memory of type t that is reached through pointers, or that a slice, map or channel of type t holds.
func heapOf(t types.Type) node { return heap{ir.TypeKey(t.Underlying())} }

// boxes is the memory that empty interfaces refer to.
var boxes node = heap{}

// cell is the node of the memory at an address.
func (d *doubter) cell(address ssa.Value) node {
	if pos, _ := d.variableAt(address); pos.IsValid() {
		return pos
	}
	if element, ok := address.(*ssa.IndexAddr); ok {
		if _, inSlice := ir.Core(element.X.Type()).(*types.Slice); inSlice {
			return heapOf(element.X.Type())
		}
		return d.cell(element.X)
	}
	switch address.(type) {
	case *ssa.Alloc, *ssa.Global:
		return address
	}
	return heapOf(ir.Core(address.Type()).(*types.Pointer).Elem())
}

// cells returns the memory that a load or store of a whole value touches.
func (d *doubter) cells(address ssa.Value) []node {
	cells, t := []node{d.cell(address)}, ir.Core(address.Type()).(*types.Pointer).Elem()
	for _, field := range appendFields(nil, t) {
		cells = append(cells, field)
	}
	d.mergeSpellings(t)
	return cells
}

// mergeSpellings makes one memory of a field in all the places that write out a struct type without a name.
func (d *doubter) mergeSpellings(t types.Type) {
	if fields, ok := types.Unalias(t).(*types.Struct); ok {
		for field := range fields.Fields() {
			shared := heap{ir.TypeKey(t) + "." + field.Name()}
			d.edge(field.Origin().Pos(), shared)
			d.edge(shared, field.Origin().Pos())
			d.mergeSpellings(field.Type())
		}
	}
}

// reachable returns the memory that code which is given v can get at.
func (d *doubter) reachable(v ssa.Value) (cells []node) {
	switch v := v.(type) {
	case *ssa.Const:
		return nil
	case *ssa.MakeInterface:
		return d.reachable(v.X)
	case *ssa.Alloc, *ssa.Global, *ssa.FreeVar, *ssa.FieldAddr, *ssa.IndexAddr:
		if pointer, ok := v.Type().(*types.Pointer); ok {
			return d.appendReachable([]node{d.cell(v)}, pointer.Elem(), true, make(map[types.Type]bool))
		}
	case *ssa.Slice:
		if list, ok := v.X.(*ssa.Alloc); ok && list.Comment == "varargs" {
			for _, user := range *list.Referrers() {
				if element, ok := user.(*ssa.IndexAddr); ok {
					cells = append(cells, d.reachable((*element.Referrers())[0].(*ssa.Store).Val)...)
				}
			}
			return cells
		}
	}
	return d.appendReachable(nil, v.Type(), false, make(map[types.Type]bool))
}

// appendReachable adds what a value of type t refers to and, if that is itself in memory, its fields.
func (d *doubter) appendReachable(cells []node, t types.Type, inMemory bool, seen map[types.Type]bool) []node {
	if named, ok := types.Unalias(t).(*types.Named); ok && view.In(named.Obj(), knowledge.Par) || inMemory && seen[t] {
		return cells
	}
	seen[t] = inMemory
	switch u := ir.Core(t).(type) {
	case *types.Pointer:
		if _, byField := u.Elem().Underlying().(*types.Struct); !byField {
			cells = append(cells, heapOf(u.Elem()))
		}
		return d.appendReachable(cells, u.Elem(), true, seen)
	case *types.Array:
		return d.appendReachable(cells, u.Elem(), inMemory, seen)
	case interface{ Elem() types.Type }:
		return d.appendReachable(append(cells, heapOf(t)), u.Elem(), true, seen)
	case *types.Interface:
		if u.NumMethods() == 0 {
			return append(cells, boxes)
		}
	case *types.Struct:
		for field := range u.Fields() {
			if pos := field.Origin().Pos(); d.view.File(pos) != nil {
				if inMemory {
					cells = append(cells, pos)
				}
				cells = d.appendReachable(cells, field.Type(), inMemory, seen)
			}
		}
	}
	return cells
}

func rootOf(address ssa.Value) ssa.Value {
	switch a := address.(type) {
	case *ssa.FieldAddr:
		return rootOf(a.X)
	case *ssa.IndexAddr:
		return rootOf(a.X)
	}
	return address
}

// onlyLeavesView reports whether v is no more than an argument of code that is not in view, whose calls are followed one by one.
func (d *doubter) onlyLeavesView(v ssa.Value) bool {
	return !slices.ContainsFunc(*v.Referrers(), func(user ssa.Instruction) bool {
		switch x := user.(type) {
		case *ssa.Call:
			return x.Call.StaticCallee() == nil || d.view.File(x.Call.StaticCallee().Pos()) != nil
		case *ssa.Store:
			list, ok := rootOf(x.Addr).(*ssa.Alloc)
			return !ok || list.Comment != "varargs" || !d.onlyLeavesView(list)
		case *ssa.Slice:
			return !d.onlyLeavesView(x)
		}
		_, fills := user.(*ssa.IndexAddr)
		return !fills
	})
}

func (d *doubter) noteEscapes(v ssa.Value) {
	switch v.(type) {
	case *ssa.Alloc, *ssa.FieldAddr, *ssa.IndexAddr:
		for _, user := range *v.Referrers() {
			d.noteEscape(v, user)
		}
	}
}

// noteEscape merges a variable with the heap, if code in view may reach it through a pointer.
func (d *doubter) noteEscape(address ssa.Value, user ssa.Instruction) {
	pointer, ok := address.Type().(*types.Pointer)
	switch x := user.(type) {
	case *ssa.UnOp, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Slice, *ssa.MakeClosure, *ssa.MakeInterface:
		return
	case *ssa.Store:
		ok = ok && x.Val == address
	case *ssa.Phi:
		ok = ok && d.cell(x) != d.cell(address)
	case *ssa.Call:
		callee := x.Call.StaticCallee()
		ok = ok && (callee == nil || d.view.File(callee.Pos()) != nil)
	}
	if !ok {
		return
	}
	if _, byField := pointer.Elem().Underlying().(*types.Struct); !byField {
		d.edge(d.cell(address), heapOf(pointer.Elem()))
		d.edge(heapOf(pointer.Elem()), d.cell(address))
	}
}

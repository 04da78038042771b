package effects

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// scan finds the effects of f's own instructions, and lists its calls.
func (o *Oracle) scan(f *function) {
	f.effects = ir.Panics
	for _, b := range f.Blocks {
		for _, next := range b.Succs {
			if next.Dominates(b) {
				f.effects |= ir.Loops
			}
		}
		for _, instruction := range b.Instrs {
			o.scanInstruction(f, instruction)
		}
	}
}

func (o *Oracle) scanInstruction(f *function, instruction ssa.Instruction) {
	write := func(address ssa.Value) {
		if !isPrivate(address) {
			f.effects |= ir.Writes
			if pos, ok := o.variableAt(address); ok {
				f.written = append(f.written, pos)
			}
		}
	}
	switch x := instruction.(type) {
	case *ssa.MakeClosure:
		for k, variable := range x.Fn.(*ssa.Function).FreeVars {
			o.bindings[variable] = x.Bindings[k]
		}
	case *ssa.MakeInterface:
		t := x.X.Type()
		if named := scope.NamedOf(t); named != nil && !ir.Generic(named) && !slices.Contains(o.boxed, t) {
			o.boxed = append(o.boxed, t)
		} else if named == nil || ir.Generic(named) {
			o.noteUnlisted(t)
		}
	case *ssa.TypeAssert:
		// One that asserts a value's own type only checks it for nil.
		if types.IsInterface(x.AssertedType) && !types.Identical(x.AssertedType, x.X.Type()) {
			o.noteUnlisted(x.AssertedType)
		}
	case *ssa.Store:
		write(x.Addr)
		if !isPrivate(x.Addr) {
			f.written = appendFields(f.written, x.Val.Type())
		}
	case *ssa.Panic:
		if x.Pos().IsValid() {
			f.effects |= ir.Raises
		}
	case *ssa.MapUpdate:
		if !isPrivate(x.Map) {
			f.effects |= ir.Writes
		}
	case *ssa.MakeSlice:
		f.effects |= ir.Loops
	case *ssa.BinOp:
		if x.Op == token.ADD && ir.IsBasic(ir.Core(x.Type()), types.IsString) {
			f.effects |= ir.Loops
		}
	case *ssa.Lookup:
		f.effects |= ir.Varies
	case *ssa.Range:
		f.effects |= ir.RangeEffects(x.X.Type())
	case *ssa.Send, *ssa.Select:
		f.effects |= ir.Writes
	case *ssa.UnOp:
		if x.Op == token.ARROW {
			f.effects |= ir.Writes
		} else if x.Op == token.MUL && !isPrivate(x.X) {
			f.effects |= loadEffects(x)
		}
	case ssa.CallInstruction:
		if _, plain := x.(*ssa.Call); !plain {
			f.effects |= ir.Writes
		}
		if builtin, ok := x.Common().Value.(*ssa.Builtin); ok {
			f.effects |= builtinEffects(builtin.Name(), x.Common().Args)
			return
		}
		c := &call{CallInstruction: x, caller: f}
		f.calls = append(f.calls, c)
		o.calls[callPos(x.Common())] = append(o.calls[callPos(x.Common())], c)
	}
}

func (o *Oracle) noteUnlisted(t types.Type) {
	for m := range o.program.MethodSets.MethodSet(t).Methods() {
		o.unlisted[m.Obj().Name()] = true
	}
}

// appendFields adds those that a store of a whole t assigns.
func appendFields(written []token.Pos, t types.Type) []token.Pos {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			written = appendFields(append(written, field.Origin().Pos()), field.Type())
		}
	}
	return written
}

func callPos(c *ssa.CallCommon) token.Pos {
	if len(c.Args) == 1 {
		if closure, ok := c.Args[0].(*ssa.MakeClosure); ok {
			if loop, ok := closure.Fn.(*ssa.Function).Syntax().(*ast.RangeStmt); ok {
				return loop.For
			}
		}
	}
	return c.Pos()
}

func builtinEffects(name string, args []ssa.Value) ir.Effects {
	switch name {
	case "append", "copy", "clear", "delete":
		if !isPrivate(args[0]) {
			return ir.Writes | ir.Varies
		}
		if len(args) > 1 && !isPrivate(args[1]) {
			return ir.Varies
		}
	case "print", "println", "close", "recover":
		return ir.Writes
	}
	return 0
}

func loadEffects(load *ssa.UnOp) ir.Effects {
	switch ir.Core(load.Type()).(type) {
	case *types.Slice, *types.Map:
		return ir.Varies
	}
	for address := load.X; ; {
		switch a := address.(type) {
		case *ssa.FieldAddr:
			address = a.X
		case *ssa.IndexAddr:
			if _, ok := ir.Core(a.X.Type()).(*types.Slice); ok {
				return ir.Varies
			}
			address = a.X
		default:
			return ir.Reads
		}
	}
}

// isPrivate reports whether v refers to memory that this call of the function made.
func isPrivate(v ssa.Value) bool {
	return (&privacy{}).holds(v)
}

type privacy struct{ seen map[*ssa.Phi]bool }

func (p *privacy) holds(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Alloc, *ssa.MakeSlice, *ssa.MakeMap, *ssa.Const:
		return true
	case *ssa.FieldAddr:
		return p.holds(v.X)
	case *ssa.IndexAddr:
		return p.holds(v.X)
	case *ssa.Slice:
		return p.holds(v.X)
	case *ssa.Call:
		builtin, ok := v.Call.Value.(*ssa.Builtin)
		return ok && builtin.Name() == "append" && p.holds(v.Call.Args[0])
	case *ssa.Phi:
		if p.seen[v] {
			return true
		}
		if p.seen == nil {
			p.seen = make(map[*ssa.Phi]bool)
		}
		p.seen[v] = true
		for _, edge := range v.Edges {
			if !p.holds(edge) {
				return false
			}
		}
		return true
	}
	return false
}

// variableAt returns the position of the variable or field that an address
// lies in, or NoPos if it is unknown. It fails for an element of a slice.
func (o *Oracle) variableAt(address ssa.Value) (pos token.Pos, ok bool) {
	switch a := address.(type) {
	case *ssa.Alloc, *ssa.Global:
		return a.Pos(), a.Pos().IsValid()
	case *ssa.Phi:
		// The copies that a loop makes of its variable for each trip.
		pos := a.Edges[0].Pos()
		if !slices.ContainsFunc(a.Edges, func(v ssa.Value) bool { _, ok := v.(*ssa.Alloc); return !ok || v.Pos() != pos }) {
			return pos, true
		}
	case *ssa.FreeVar:
		if bound := o.bindings[a]; bound != nil {
			return o.variableAt(bound)
		}
	case *ssa.FieldAddr:
		return fieldOf(a.X.Type(), a.Field), true
	case *ssa.IndexAddr:
		if _, ok := ir.Core(a.X.Type()).(*types.Slice); ok {
			return token.NoPos, false
		}
		return o.variableAt(a.X)
	}
	return token.NoPos, true
}

func fieldOf(t types.Type, k int) token.Pos {
	if pointer, ok := ir.Core(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return ir.Core(t).(*types.Struct).Field(k).Origin().Pos()
}

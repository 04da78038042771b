// Package member finds the arrays that a thread takes from a slice whose length is known only at run time.
//
// The path to such an array is the same for all threads, but for one index. So a rank can list
// all that it may lead to before the block starts, and the thread needs only the index:
//
//	for _, level := range levels {       us := rt.Members(len(levels), func(m int) *par.Array[T] { return levels[m].u })
//		s += level.u.Get(i)              for m := range levels {
//	}                                        s += us[m].Get(i)
//	                                     }
//
// The planner takes the list as one array, whose members may be one another or any other.
//
// Members may be nil or differ in layout. The threads check each index if a member is too small, or
// is nil and not at the end of the list, or if the members need more than 63 kinds of lane or 256
// lanes. There is no list for a Lists, for a path with two such indices, or for an index that reads
// an array in the same expression. All arrays of that type are then read in rounds and updated
// through the log.
package member

import (
	"go/types"

	"github.com/commopt/commopt/analyzer/internal/fold"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A Block is what is known of the values that a block uses.
type Block struct {
	Scope *scope.Scope
	// Lift restates a value that is the same for all threads throughout without their variables, or returns nil.
	Lift func(*ir.Expr) *ir.Expr
	// IsInvariant reports whether a node gives the same value whenever its operands do.
	IsInvariant func(*ir.Expr) bool
	// Definition returns the statement that defines a variable which keeps its value, or nil.
	Definition func(*ir.Var) *ir.Stmt
	// Added is told of a variable that a statement now defines too.
	Added func(*ir.Var, *ir.Stmt)

	place *ir.Expr             // stands for the index, in every path
	kept  map[*ir.Expr]*ir.Var // the indices in definitions
}

// A Path leads to a member.
type Path struct {
	Expr  *ir.Expr // in terms of the block's surroundings, and of a place in Slice
	Slice *ir.Expr // or a Go array

	// The place is index, as the thread computes it in a definition or, without one, at the access.
	// If index is nil, it is the key of a Range.
	index *ir.Expr
	in    *ir.Stmt
}

// Find returns the path that an expression stands for, or nil.
func (b *Block) Find(array *ir.Expr) *Path {
	if b.place == nil {
		b.place, b.kept = ir.Ref(&ir.Var{Name: "member", Type: types.Typ[types.Int], InText: true}), make(map[*ir.Expr]*ir.Var)
	}
	p := new(Path)
	if _, named := b.Scope.Type(array.Type); !named || !b.Scope.Sees(types.Universe.Lookup("len")) {
		return nil
	} else if p.Expr = b.follow(array, nil, p); p.Expr == nil || p.Slice == nil {
		return nil
	}
	return p
}

// follow restates an expression that is part of a definition, or else of the access.
func (b *Block) follow(e *ir.Expr, in *ir.Stmt, p *Path) *ir.Expr {
	if lifted := b.Lift(e); lifted != nil {
		return lifted
	}
	switch e.Kind {
	case ir.Local:
		return b.variable(e.AsVar(), p)
	case ir.Index:
		if slice := b.Lift(e.Args[0]); slice != nil && isList(slice.Type) {
			return b.entry(e.With([]*ir.Expr{slice, b.place}), e.Args[1], in, p)
		}
	case ir.Field, ir.Unary, ir.Convert, ir.Opaque, ir.Call:
	default:
		return nil
	}
	args := make([]*ir.Expr, len(e.Args))
	for k, arg := range e.Args {
		if args[k] = b.follow(arg, in, p); args[k] == nil {
			return nil
		}
	}
	if !b.IsInvariant(e) {
		return nil
	}
	return fold.Expr(e, args)
}

func isList(t types.Type) bool { return ir.Countable(t) && !ir.IsBasic(ir.Core(t), types.IsInteger) }

func (b *Block) variable(v *ir.Var, p *Path) *ir.Expr {
	s := b.Definition(v)
	if s == nil {
		return nil
	}
	if s.Kind == ir.Range && len(s.Lhs) == 2 && s.Lhs[1].AsVar() == v {
		slice, key := b.Lift(s.Rhs[0]), s.Lhs[0].AsVar()
		if slice == nil || !isList(slice.Type) || key != nil && b.Definition(key) == nil {
			return nil
		}
		item := ir.Indexing(slice, b.place, v.Type)
		if item.Effects = ir.Panics; isSlice(slice.Type) {
			item.Effects |= ir.Varies
		}
		return b.addressable(b.entry(item, nil, s, p))
	}
	for k, target := range s.Lhs {
		if target.AsVar() == v && s.Kind == ir.Assign && len(s.Lhs) == len(s.Rhs) {
			return b.addressable(b.follow(s.Rhs[k], s, p))
		}
	}
	return nil
}

// addressable returns e such that it can stand where a variable did, whose address may be needed.
func (b *Block) addressable(e *ir.Expr) *ir.Expr {
	if e == nil || e.Kind == ir.Composite {
		return e
	}
	switch ir.Core(e.Type).(type) {
	case *types.Struct, *types.Array:
		if e.Kind != ir.Index || !isSlice(e.Args[0].Type) {
			return &ir.Expr{Payload: ir.Assertion(""), Type: e.Type, Args: []*ir.Expr{e}, Source: ir.Written(b.rt()+".Only(", ")[0]")}
		}
	}
	return e
}

func (b *Block) rt() string { return b.Scope.Import(knowledge.RT, "rt") }

func isSlice(t types.Type) bool {
	_, ok := ir.Core(t).(*types.Slice)
	return ok
}

// entry notes the one index of a path that differs between threads. It will be computed more than once.
func (b *Block) entry(item, index *ir.Expr, in *ir.Stmt, p *Path) *ir.Expr {
	if p.Slice != nil || !b.IsInvariant(item) || index != nil && index.AllEffects()&(ir.Impure|ir.Gets|ir.Borrows) != 0 {
		return nil
	}
	p.Slice, p.index, p.in = item.Args[0], index, in
	return item
}

// Index returns the place of a path's member, for the access. That may change a definition, so that it keeps the place.
func (b *Block) Index(p *Path) *ir.Expr {
	added := func() *ir.Var {
		v := b.Scope.NewVar("member", types.Typ[types.Int])
		b.Added(v, p.in)
		return v
	}
	if p.index == nil {
		if p.in.Lhs[0].AsVar() == nil {
			p.in.Lhs[0] = ir.Ref(added())
		}
		return p.in.Lhs[0]
	}
	index := p.index
	if !ir.IsInt(index.Type) {
		index = ir.Conversion(index, types.Typ[types.Int], "int")
	}
	if v := p.index.AsVar(); p.in == nil || v != nil && b.Definition(v) != nil {
		return index
	}
	if b.kept[p.index] == nil {
		b.kept[p.index] = added()
		p.in.Lhs, p.in.Rhs = append(p.in.Lhs, ir.Ref(b.kept[p.index])), append(p.in.Rhs, index)
	}
	return ir.Ref(b.kept[p.index])
}

// List returns a slice of all that a path may lead to.
func (b *Block) List(p *Path) *ir.Expr {
	if isSlice(p.Slice.Type) && p.Expr.Kind == ir.Index && p.Expr.Args[0] == p.Slice {
		return p.Slice
	}
	text, _ := b.Scope.Type(p.Expr.Type)
	return &ir.Expr{
		Kind: ir.Closure, Type: types.NewSlice(p.Expr.Type), Effects: ir.Varies, Args: []*ir.Expr{p.Slice, b.place, p.Expr},
		Source: ir.Written(b.rt()+".Members(len(", "), func(", " int) "+text+" { return ", " })"),
	}
}

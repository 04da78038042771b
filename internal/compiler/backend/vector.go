package backend

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A vectorizer restates a loop's body for several threads at once. It takes
// straight-line arithmetic on one type of float, whose every operation rounds as
// the scalar one does, and whose elements lie in slices:
//
//	v[k] = a * (u[k] + w[k])
//
//	aVector := aAll.Load()
//	aVector.Mul(rt.Float64s.Load(&u[k]).Add(rt.Float64s.Load(&w[k]))).Store(&v[k])
type vectorizer struct {
	*kernel
	nest
	float   types.Type
	varying map[*loop.Var]bool // between the threads of a run
	vectors map[*loop.Var]bool // the variables that hold one

	outer  []*loop.Stmt // once for the loop
	before []*loop.Stmt // once for a run
	spread []*loop.Stmt // after those, since it takes vector instructions
	body   []*loop.Stmt
	pos    token.Position // of the statement being restated
	loads  bool
	failed bool
}

const vectorBits = 256

var vectorMethods = map[token.Token]string{token.ADD: "Add", token.SUB: "Sub", token.MUL: "Mul", token.QUO: "Div"}

func vectorize(k *kernel) {
	if k.plan.Element != nil {
		return // the threads of a row share its index
	}
	for _, n := range k.nests() {
		v := &vectorizer{kernel: k, nest: n, varying: map[*loop.Var]bool{n.place().Var(): true}, vectors: make(map[*loop.Var]bool)}
		for _, s := range loop.Clone(n.threads.Body...) {
			v.stmt(s)
		}
		if v.failed || !v.loads {
			continue
		}
		n.loop.Head = append(n.loop.Head, v.outer...)
		n.threads.Else = []*loop.Stmt{{Kind: loop.Vectors, Rhs: []*loop.Expr{loop.Number(v.lanes())}, Head: slices.Concat(v.before, v.spread), Body: v.body}}
		k.note(v.body[len(v.body)-1].Pos, fmt.Sprintf("runs in vectors of %v", v.float))
	}
}

func (v *vectorizer) bits() int64 {
	if v.float != nil && types.Identical(v.float, types.Typ[types.Float32]) {
		return 32
	}
	return 64
}

func (v *vectorizer) lanes() int64 { return vectorBits / v.bits() }

func (v *vectorizer) vector() types.Type { return types.NewArray(v.float, v.lanes()) }

func (v *vectorizer) maker() *loop.Expr {
	return runtimeName(v.plan, fmt.Sprintf("Float%ds", v.bits()))
}

// require notes that a value of type t is kept in a vector.
func (v *vectorizer) require(t types.Type) {
	if v.float == nil && t != nil && (types.Identical(t, types.Typ[types.Float32]) || types.Identical(t, types.Typ[types.Float64])) {
		v.float = t
	}
	v.failed = v.failed || v.float == nil || t == nil || !types.Identical(t, v.float)
}

// isSteady reports whether all the threads of a run get the same value.
func (v *vectorizer) isSteady(e *loop.Expr) bool {
	return !e.Any(func(x *loop.Expr) bool {
		text, _ := x.Op.(*loop.Opaque)
		return v.varying[x.Var()] || text != nil && text.Closure || x.Effects&^(ir.Reads|ir.Varies|ir.Panics) != 0
	})
}

func changes(target *loop.Expr) bool {
	v := target.Var()
	return v != nil && (v.Mutated || v.Escapes)
}

func (v *vectorizer) stmt(s *loop.Stmt) {
	varies := func(e *loop.Expr) bool { return !v.isSteady(e) }
	switch s.Comments, v.pos = nil, s.Pos; {
	case v.failed:
	case s.Kind == loop.Eval:
		v.body = append(v.body, loop.Do(v.put(s.Rhs[0])).At(s.Pos))
	case s.Kind == loop.Declare:
		target := v.target(s.Lhs[0], true)
		v.body = append(v.body, loop.Assignment(target, token.DEFINE, v.value(loop.Number(0))).At(s.Pos))
	case s.Kind != loop.Assign || len(s.Rhs) == 0:
		v.failed = true
	case loop.Is[loop.Indices](s.Rhs[0]):
		for axis, index := range s.Lhs {
			v.varying[index.Var()] = axis == len(s.Lhs)-1 || changes(index)
		}
		v.before = append(v.before, s)
	case s.Defines() && !slices.ContainsFunc(s.Lhs, changes) && !slices.ContainsFunc(s.Rhs, varies):
		v.before = append(v.before, s)
	case s.Token != token.DEFINE && s.Token != token.ASSIGN:
		v.stmt(loop.Assignment(s.Lhs[0], token.ASSIGN, loop.Operation(s.Lhs[0], ir.Operator(s.Token), s.Rhs[0])).At(s.Pos))
	case len(s.Lhs) != len(s.Rhs):
		v.failed = true
	case len(s.Lhs) == 1 && loop.Is[loop.Load](s.Lhs[0]):
		v.require(s.Lhs[0].Type)
		v.body = append(v.body, loop.Do(v.value(s.Rhs[0]).Method("Store", nil, s.Lhs[0].Address())).At(s.Pos))
	default:
		for k, target := range s.Lhs {
			s.Lhs[k] = v.target(target, s.Defines())
		}
		for k, e := range s.Rhs {
			s.Rhs[k] = v.value(e)
		}
		v.body = append(v.body, s)
	}
}

// target makes a variable one that holds a vector.
func (v *vectorizer) target(e *loop.Expr, defines bool) *loop.Expr {
	variable := e.Var()
	if v.require(e.Type); v.failed || variable == nil || variable.Escapes || !defines && !v.vectors[variable] {
		v.failed = true
		return e
	}
	variable.Type, v.vectors[variable], v.varying[variable] = v.vector(), true, true
	return variable.Ref()
}

func intrinsic(e *loop.Expr) string {
	if text, ok := e.Op.(*loop.Opaque); ok {
		return text.Intrinsic
	}
	return ""
}

func (v *vectorizer) put(e *loop.Expr) *loop.Expr {
	if intrinsic(e) != loop.Put || len(e.Args) != 2 || !v.isSteady(e.Args[0]) || v.isSteady(e.Args[1]) {
		v.failed = true
		return e
	}
	return v.value(e.Args[1]).Method("Store", nil, v.call("Room", loop.Handle, e.Args[0])).Doing(ir.Puts | ir.Panics)
}

func (v *vectorizer) value(e *loop.Expr) *loop.Expr {
	steady := v.isSteady(e)
	if !steady {
		v.require(e.Type)
	}
	binary, _ := e.Op.(loop.Binary)
	switch {
	case v.failed:
	case steady:
		return v.splat(e)
	case v.vectors[e.Var()]:
		return e.Var().Ref()
	case loop.Is[loop.Load](e):
		v.loads = true
		return v.maker().Method("Load", v.vector(), e.Address())
	case vectorMethods[binary.Token] != "":
		return v.value(e.Args[0]).Method(vectorMethods[binary.Token], v.vector(), v.value(e.Args[1]))
	case e.Op == loop.Unary{Token: token.SUB}:
		return v.value(e.Args[0]).Method("Neg", v.vector())
	case loop.Is[loop.Convert](e), e.Op == loop.Unary{Token: token.ADD}:
		return v.value(e.Args[0])
	case intrinsic(e) == loop.Abs, intrinsic(e) == loop.Sqrt:
		return v.value(e.Args[len(e.Args)-1]).Method(intrinsic(e), v.vector())
	}
	v.failed = true
	return e
}

// splat returns a vector of a steady value.
func (v *vectorizer) splat(e *loop.Expr) *loop.Expr {
	name := "factor"
	switch op := e.Op.(type) {
	case *loop.Var:
		name = op.Name
	case loop.Outer:
		name = op.Object.Name()
	case loop.Const:
		name = "constant"
	}
	// Loading a splat just after it is stored stalls the processor.
	fill := &v.before
	if !e.Any(func(x *loop.Expr) bool { return x.Var() != nil && !x.Var().Shared || x.Effects&ir.Panics != 0 }) {
		fill = &v.outer
	}
	unwrapped := e.With(e.Args...)
	unwrapped.Wrapped = false
	all := hoist(fill, v.maker().Method("All", loop.Handle, unwrapped), name+"All")
	if last := (*fill)[len(*fill)-1]; !last.Pos.IsValid() {
		last.Pos = v.pos
	}
	return hoist(&v.spread, all.Method("Load", v.vector()), name+"Vector")
}

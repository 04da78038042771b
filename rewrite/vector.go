package rewrite

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A vectorizer restates a loop's body for several threads at once. It takes
// straight-line arithmetic on one type of float, whose every operation rounds as
// the scalar one does, and whose elements lie in slices.
type vectorizer struct {
	*emitter
	float   types.Type
	steady  map[*ir.Var]bool // the same in all the threads of a run
	vectors map[*ir.Var]bool // the variables that hold one
	splats  map[string]*ir.Var
	perRun  []*ir.Var  // for them
	outer   []*ir.Stmt // once for the loop
	before  []*ir.Stmt // once for a run
	spread  []*ir.Stmt // after those, since it takes vector instructions
	body    []*ir.Stmt
	loads   bool
	failed  bool
}

var vectorMethods = map[token.Token]string{token.ADD: "Add", token.SUB: "Sub", token.MUL: "Mul", token.QUO: "Div"}

// vectorLoop returns the statement that runs as many of a run's threads as fill vectors, or "".
func (e *emitter) vectorLoop(list []*ir.Stmt) string {
	w := e.loop
	if !e.kernel.Vectors || w.usesT || list == nil {
		return ""
	}
	v := &vectorizer{emitter: e, steady: make(map[*ir.Var]bool), vectors: make(map[*ir.Var]bool), splats: make(map[string]*ir.Var)}
	for _, index := range e.kernel.Index[:len(e.kernel.Index)-1] {
		v.steady[index] = !index.Mutated && !index.Escapes
	}
	for _, s := range list {
		v.stmt(s)
	}
	if v.failed || !v.loads {
		return ""
	}
	w.mayFail, w.vectors = false, v.maker()
	body := e.list(v.body)
	before, outer := e.list(append(v.before, v.spread...)), e.list(v.outer)
	before, w.vectors, w.outer = e.head()+before, "", append(w.outer, outer)
	for _, name := range v.perRun {
		delete(e.taken, e.of(name))
	}
	lanes, end := 256/v.bits(), e.fresh("end")
	delete(e.taken, end)
	return fmt.Sprintf("if %s.Vectors() && %s >= %d {\n%sfor %s := %[2]s - %[8]d; %[6]s < %[5]s; %[6]s += %[3]d {\n%[7]s}\n%[1]s.EndVectors()\n}\n",
		e.rt, e.count, lanes, before, end, e.kth(), body, lanes-1)
}

func (v *vectorizer) maker() string { return fmt.Sprintf("%s.Float%ds", v.rt, v.bits()) }

func (v *vectorizer) bits() int {
	if types.Identical(v.float, types.Typ[types.Float32]) {
		return 32
	}
	return 64
}

// require notes that a value of type t is kept in a vector.
func (v *vectorizer) require(t types.Type) {
	if v.float == nil && t != nil && (types.Identical(t, types.Typ[types.Float32]) || types.Identical(t, types.Typ[types.Float64])) {
		v.float = t
	}
	v.failed = v.failed || v.float == nil || t == nil || !types.Identical(t, v.float)
}

func (v *vectorizer) isSteady(x *ir.Expr) bool {
	switch {
	case x.Kind == ir.Touch:
		return v.inLane(x.Access, ir.Fixed)
	case x.Kind == ir.Local:
		return x.Var.Shared || v.steady[x.Var]
	case x.Kind == ir.Closure, x.Kind == ir.Element, x.Effects&^(ir.Reads|ir.Varies|ir.Panics) != 0:
		return false
	}
	return !slices.ContainsFunc(x.Args, func(arg *ir.Expr) bool { return !v.isSteady(arg) })
}

// isInvariant reports whether a steady value is the same in all runs, and is safe to compute without one.
func isInvariant(x *ir.Expr) bool {
	if x.Kind == ir.Touch || x.Kind == ir.Local && !x.Var.Shared || x.Effects&ir.Panics != 0 {
		return false
	}
	return !slices.ContainsFunc(x.Args, func(arg *ir.Expr) bool { return !isInvariant(arg) })
}

func (v *vectorizer) inLane(a *ir.Access, lane ir.Lane) bool {
	return v.loop.sweep != nil && a.Lane == lane && slices.Contains(v.loop.Split, a.Transfer)
}

func isOwnSlice(a *ir.Access) bool { return a.Route == ir.Own && !a.Checked && !a.Seen }

func (v *vectorizer) stmt(s *ir.Stmt) {
	changes := func(target *ir.Expr) bool { return target.Var != nil && (target.Var.Mutated || target.Var.Escapes) }
	out := &ir.Stmt{Kind: ir.Assign, Op: s.Op, Pos: s.Pos, Site: s.Site}
	switch {
	case s.Kind == ir.Eval:
		out.Kind, out.Rhs = ir.Eval, []*ir.Expr{v.effect(s.Rhs[0])}
	case s.Kind == ir.Declare:
		out.Op, out.Lhs = token.DEFINE, []*ir.Expr{v.target(s.Lhs[0], true)}
		out.Rhs = []*ir.Expr{v.value(ir.Int(0))}
	case s.Kind != ir.Assign || len(s.Rhs) == 0:
		v.failed = true
	case s.Defines() && !slices.ContainsFunc(s.Lhs, changes) && !slices.ContainsFunc(s.Rhs, func(x *ir.Expr) bool { return !v.isSteady(x) }):
		for _, target := range s.Lhs {
			v.steady[target.Var] = true
		}
		out.Lhs, out.Rhs, v.before = s.Lhs, s.Rhs, append(v.before, out)
		return
	case s.Op != token.DEFINE && s.Op != token.ASSIGN:
		out.Op, out.Lhs = token.ASSIGN, []*ir.Expr{v.target(s.Lhs[0], false)}
		out.Rhs = []*ir.Expr{v.value(ir.Operation(s.Lhs[0], ir.Operator(s.Op), s.Rhs[0]))}
	case len(s.Lhs) != len(s.Rhs):
		v.failed = true
	default:
		for _, target := range s.Lhs {
			out.Lhs = append(out.Lhs, v.target(target, s.Defines()))
		}
		for _, x := range s.Rhs {
			out.Rhs = append(out.Rhs, v.value(x))
		}
	}
	v.body = append(v.body, out)
}

// target notes a variable that holds a vector. It keeps its name, in the scope of the vector loop.
func (v *vectorizer) target(x *ir.Expr, defines bool) *ir.Expr {
	if x.Var == nil || x.Var.Escapes || !defines && !v.vectors[x.Var] {
		v.failed = true
		return x
	}
	v.require(x.Var.Type)
	v.vectors[x.Var] = true
	return x
}

// effect restates an update of the thread's own element, or a Put.
func (v *vectorizer) effect(x *ir.Expr) *ir.Expr {
	switch a := x.Access; {
	case x.Kind == ir.Touch && isOwnSlice(a) && (a.Op == ir.Set || a.Op == ir.Add):
		v.require(a.Element)
		last := len(x.Args) - 1
		return x.With(append(x.Args[:last:last], v.value(x.Args[last])))
	case x.Kind == ir.Call && x.Name == ir.Put && len(x.Args) == 2 && v.isSteady(x.Args[0]) && !v.isSteady(x.Args[1]):
		v.require(x.Args[1].Type)
		return &ir.Expr{Text: []string{"", ".Store(" + v.rt + ".Room(", "))"}, Args: []*ir.Expr{v.value(x.Args[1]), x.Args[0]}, Effects: ir.Puts | ir.Panics}
	}
	v.failed = true
	return x
}

func (v *vectorizer) value(x *ir.Expr) *ir.Expr {
	if v.failed {
		return x
	}
	if v.isSteady(x) {
		return v.splat(x)
	}
	method := func(name string, operands ...*ir.Expr) *ir.Expr {
		if len(operands) == 1 {
			return &ir.Expr{Text: []string{"", "." + name + "()"}, Args: []*ir.Expr{v.value(operands[0])}}
		}
		return &ir.Expr{Text: []string{"", "." + name + "(", ")"}, Args: []*ir.Expr{v.value(operands[0]), v.value(operands[1])}}
	}
	switch v.require(x.Type); {
	case x.Kind == ir.Local && v.vectors[x.Var]:
		return x
	case x.Kind == ir.Touch && (isOwnSlice(x.Access) || v.inLane(x.Access, ir.Moving)):
		v.loads = true
		return x
	case x.Kind == ir.Binary && vectorMethods[x.Op] != "":
		return method(vectorMethods[x.Op], x.Args...)
	case x.Kind == ir.Unary && x.Op == token.SUB:
		return method("Neg", x.Args[0])
	case x.Kind == ir.Convert, x.Kind == ir.Unary && x.Op == token.ADD:
		return v.value(x.Args[0])
	case x.Kind == ir.Call && (x.Name == ir.Abs || x.Name == ir.Sqrt):
		return method(x.Name, x.Args[len(x.Args)-1])
	}
	v.failed = true
	return x
}

// splat returns a vector of a value that is computed once for the run.
func (v *vectorizer) splat(x *ir.Expr) *ir.Expr {
	key := x.Print(func(part *ir.Expr) string {
		if part.Kind == ir.Local || part.Kind == ir.Touch {
			return fmt.Sprintf("%p.%p", part.Var, part.Access)
		}
		return ""
	})
	if v.splats[key] == nil {
		name := "constant"
		if x.Var != nil {
			name = x.Var.Name
		} else if x.Object != nil {
			name = x.Object.Name()
		} else if x.Kind != ir.Constant {
			name = "factor"
		}
		all, vector, at := &ir.Var{Name: name + "All"}, &ir.Var{Name: name + "Vector"}, &ir.Stmt{Pos: x.Pos}
		v.splats[key], v.perRun = vector, append(v.perRun, vector)
		// Loading a splat just after it is stored stalls the processor.
		if fill := ir.Define(all, ir.Apply(ir.Call, v.maker()+".All", nil, x)).At(at); isInvariant(x) {
			v.outer = append(v.outer, fill)
		} else {
			v.before, v.perRun = append(v.before, fill), append(v.perRun, all)
		}
		v.spread = append(v.spread, ir.Define(vector, &ir.Expr{Text: []string{"", ".Load()"}, Args: []*ir.Expr{ir.Ref(all)}}).At(at))
	}
	return ir.Ref(v.splats[key])
}

package simd

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A level is the earliest place where some scalar code can run.
type level uint8

const (
	beforeLoop level = iota
	beforeRun
	inBody
)

// hoisted is the code outside the loops over vectors, and what is known of the variables.
type hoisted struct {
	once   []*loop.Stmt // for the loop
	perRun []*loop.Stmt // an If among them has no body yet, and guards all that follows
	spread []*loop.Stmt // after those, since they take vector instructions

	earliest    level // of any code
	levels      map[*loop.Var]level
	floors      map[*loop.Expr]level // of the nodes that must stay behind a check
	definitions map[*loop.Var]*loop.Expr
	constants   map[*loop.Var]int64
	indices     []*value
}

func newHoisted(threads *loop.Stmt, earliest level) hoisted {
	return hoisted{
		earliest: earliest,
		levels:   map[*loop.Var]level{threads.Lhs[2].Var(): inBody}, floors: make(map[*loop.Expr]level),
		definitions: make(map[*loop.Var]*loop.Expr), constants: make(map[*loop.Var]int64),
	}
}

func (h *hoisted) level(e *loop.Expr) level {
	l := max(h.earliest, h.floors[e])
	if v := e.Var(); v != nil {
		if own, defined := h.levels[v]; defined || v.Shared {
			return max(l, own)
		}
		return max(l, beforeRun)
	}
	for _, arg := range e.Args {
		l = max(l, h.level(arg))
	}
	return l
}

// guard leaves to the scalar loop the runs that do not meet a condition.
func (h *hoisted) guard(holds *loop.Expr) {
	if !h.isGuard(holds) {
		h.perRun = append(h.perRun, loop.When(holds))
	}
}

func (h *hoisted) isGuard(holds *loop.Expr) bool {
	return slices.ContainsFunc(h.perRun, func(s *loop.Stmt) bool { return s.Kind == loop.If && loop.Equal(s.Rhs[0], holds) })
}

// guarded returns the code for a run, with the loops inside its guards.
func (h *hoisted) guarded(code []*loop.Stmt) []*loop.Stmt {
	for _, s := range slices.Backward(h.perRun) {
		switch {
		case s.Kind != loop.If:
			code = slices.Insert(code, 0, s)
		case len(code) == 1 && code[0].Kind == loop.If:
			code[0].Rhs[0] = allOf(s.Rhs[0], code[0].Rhs[0])
		default:
			s.Body, code = code, []*loop.Stmt{s}
		}
	}
	return code
}

func allOf(first, rest *loop.Expr) *loop.Expr {
	if rest.Op == (loop.Binary{Token: token.LAND}) {
		return loop.Operation(allOf(first, rest.Args[0]), token.LAND, rest.Args[1])
	}
	return loop.Operation(first, token.LAND, rest)
}

// define returns a variable for some scalar code, which runs as early as it can.
func (w *widener) define(e *loop.Expr, name string) *loop.Expr {
	if outer, ok := e.Op.(loop.Outer); e.Var() != nil || ok && token.IsIdentifier(outer.Text) {
		return e
	}
	var defined *loop.Expr
	if l := w.level(e); l == inBody || e.Effects&ir.Puts != 0 {
		defined = w.local(e, name)
	} else {
		defined = w.hoist([...]*[]*loop.Stmt{&w.once, &w.perRun}[l], l, e, name)
	}
	w.definitions[defined.Var()] = e
	if n, known := w.constant(e); known {
		w.constants[defined.Var()] = n
	}
	return defined
}

// local returns a variable of the body.
func (w *widener) local(e *loop.Expr, name string) *loop.Expr {
	if e.Var() != nil {
		return e
	}
	v := w.newVar(e.Type, name, inBody)
	w.emit(loop.Define(v, e))
	return v.Ref()
}

func (w *widener) newVar(t types.Type, name string, l level) *loop.Var {
	if name == "" || name == "_" {
		name = "value"
	}
	v := loop.NewVar(types.Default(t), name)
	if w.levels[v] = l; l == inBody {
		v.Source = &ir.Var{Name: name} // it may have the name that it has in the scalar loop
	}
	return v
}

func (w *widener) hoist(list *[]*loop.Stmt, l level, e *loop.Expr, name string) *loop.Expr {
	for _, s := range *list {
		if len(s.Lhs) == 1 && loop.Equal(s.Rhs[0], e) && types.Identical(s.Rhs[0].Type, e.Type) {
			return s.Lhs[0]
		}
	}
	v := w.newVar(e.Type, name, l)
	s := loop.Define(v, e)
	if e.Has(ir.Panics) {
		s.Pos = w.pos
	}
	*list = append(*list, s)
	return v.Ref()
}

// spreadOut returns a variable for a vector that is the same all along a run.
func (w *widener) spreadOut(e *loop.Expr, name string) *loop.Expr {
	return w.hoist(&w.spread, beforeRun, e, name)
}

// definition returns what a steady variable stands for, or else e.
func (w *widener) definition(e *loop.Expr) *loop.Expr {
	if defined := w.definitions[e.Var()]; defined != nil {
		return defined
	}
	return e
}

// constant returns the value of an int, or 1 or 0 for a bool, if that is known.
func (w *widener) constant(e *loop.Expr) (int64, bool) {
	bit := func(holds bool) int64 { return map[bool]int64{true: 1}[holds] }
	if !ir.IsInt(e.Type) && !isBool(e.Type) {
		return 0, false
	}
	switch op := e.Op.(type) {
	case loop.Const:
		return op.Int, op.IsInt || isBool(e.Type)
	case *loop.Var:
		n, known := w.constants[op]
		return n, known
	case loop.Convert:
		return w.constant(e.Args[0])
	case loop.Index:
		table, _ := w.definition(e.Args[0]).Op.(loop.Outer)
		if k, known := w.constant(e.Args[1]); known && table.Table != nil && 0 <= k && k < int64(len(table.Table.Entries)) {
			return table.Table.Entries[k], true
		}
	case loop.Unary:
		n, known := w.constant(e.Args[0])
		result, folded := map[token.Token]int64{token.NOT: 1 - n, token.SUB: -n}[op.Token]
		return result, known && folded
	case loop.Binary:
		a, knownA := w.constant(e.Args[0])
		b, knownB := w.constant(e.Args[1])
		switch {
		case !knownA || !knownB || max(a, -a, b, -b) >= 1<<15 || min(a, b) < -1<<15:
		case op.Token.Precedence() == token.EQL.Precedence():
			return bit(constant.Compare(constant.MakeInt64(a), op.Token, constant.MakeInt64(b))), true
		case op.Token == token.QUO && b != 0:
			return a / b, true
		case op.Token == token.REM && b != 0:
			return a % b, true
		default:
			result, folded := map[token.Token]int64{token.ADD: a + b, token.SUB: a - b, token.MUL: a * b}[op.Token]
			return result, folded
		}
	}
	return 0, false
}

// known is constant for a value.
func (w *widener) known(v *value) (int64, bool) {
	if !v.isSteady() {
		return 0, false
	} else if n, isLiteral := literal(v.scalar); isLiteral {
		return n, true
	}
	return w.constant(v.scalar)
}

// require sees to it that vectors go on only if a steady condition holds. It returns
// the level from which on that is so, or false if it is too late to go back.
func (w *widener) require(holds *loop.Expr) (level, bool) {
	if n, known := w.constant(holds); known && n == 1 {
		return beforeLoop, true
	}
	switch w.risked = true; {
	case w.isGuard(holds):
	case w.level(holds) < inBody && (!w.branched || w.effected): // a branch may be there because it does not hold
		w.guard(holds)
	case w.effected:
		return inBody, false
	default:
		w.fragile++
		w.bail(holds.Not())
		return inBody, true
	}
	return beforeRun, true
}

// bail leaves the threads to the scalar loop if a test holds.
func (w *widener) bail(test *loop.Expr) {
	w.bails, w.risked = true, true
	w.emit(loop.When(test, &loop.Stmt{Kind: loop.Break, Label: w.exit}))
}

func (w *widener) refuseLate() {
	w.refuse("compute first, and update or Put last", "this may fail, and comes after an update or a Put that cannot be put off")
}

// forbid leaves the threads to the scalar loop if a lane that gets here meets a test.
func (w *widener) forbid(test *value) {
	if test.isSteady() {
		w.check(test.scalar.Not(), nil)
		return
	} else if w.effected {
		w.refuseLate()
	}
	w.bail(w.anyOf(w.masked(test)))
}

// check is require for the condition under which e, which may be nil, does not panic.
func (w *widener) check(holds, e *loop.Expr) {
	l, ok := w.require(holds)
	if !ok && (w.mask != nil || e == nil) {
		w.refuseLate()
	} else if !ok { // all lanes would panic, so let the first
		w.emit(loop.Discard(e.Doing(ir.Panics)))
		w.enters = true
	}
	if e != nil {
		w.floors[e] = max(w.floors[e], l)
	}
}

func (w *widener) nonNil(pointer *loop.Expr) *loop.Expr {
	return loop.Operation(pointer, token.NEQ, w.predeclared("nil"))
}

// repeatable is the effects of what may run once for many threads, or for none.
const repeatable = ir.Reads | ir.Varies

// scalar returns e, whose operands are steady, after the checks that it needs. It
// returns nil for a call that may fail in a way that no check can foresee, under a mask.
func (w *widener) scalar(e *loop.Expr, operands []*value) *value {
	x := &loop.Expr{Op: e.Op, Type: e.Type, Effects: e.Effects & repeatable}
	for _, v := range operands {
		x.Args = append(x.Args, v.scalar)
	}
	switch conditions, foreseen := w.conditions(x); {
	case w.storesShared && (loop.Is[loop.Index](e) && e.Effects&ir.Gets == 0 || callee(e) != nil && e.Effects&repeatable != 0):
		w.refuse("store in a distributed array instead", "it stores in a Go slice, which %s may read", e)
	case loop.Is[loop.Index](e) && conditions != nil && e.Effects&ir.Panics == 0 && (w.nested || w.level(x) == inBody):
		w.floors[x] = inBody // it is in range for a thread that gets here
		w.fragile++
	case foreseen:
		for _, holds := range conditions {
			w.check(holds, x)
		}
	case e.Effects&^repeatable == 0:
	case e.Effects&^(repeatable|ir.Panics|ir.Raises|ir.Loops) != 0:
		w.refuseExpr(e)
	case w.mask != nil:
		return nil
	case w.nested || w.risked || w.level(x) == inBody:
		w.enters, w.risked = true, true
		return w.results(x.Doing(ir.Panics), inBody)
	default:
		return w.results(x.Doing(ir.Panics), beforeRun)
	}
	if _, several := x.Type.(*types.Tuple); several || callee(e) != nil {
		return w.results(x, w.level(x))
	}
	return steady(x)
}

// results evaluates a call, at some level or later.
func (w *widener) results(call *loop.Expr, l level) *value {
	tuple, several := call.Type.(*types.Tuple)
	if w.floors[call] = l; call.Type != nil && !several {
		return steady(w.define(call, "result"))
	}
	s, all := loop.Do(call), &value{typ: call.Type, parts: []*value{}}
	for result := range tuple.Variables() {
		s.Kind, s.Token, s.Lhs = loop.Assign, token.DEFINE, append(s.Lhs, w.newVar(result.Type(), "result", max(l, beforeRun)).Ref())
		all.parts = append(all.parts, steady(s.Lhs[len(s.Lhs)-1]))
	}
	if l == inBody {
		w.emit(s)
	} else {
		w.perRun = append(w.perRun, s.At(w.pos))
	}
	return all
}

// conditions returns those under which a steady operation does not panic, if they are known.
func (w *widener) conditions(e *loop.Expr) (holds []*loop.Expr, known bool) {
	text, _ := e.Op.(*loop.Opaque)
	binary, _ := e.Op.(loop.Binary)
	if len(e.Args) == 0 || e.Args[0].Type == nil {
		return nil, false
	}
	container := e.Args[0].Type.Underlying()
	if pointer, ok := container.(*types.Pointer); ok && (loop.Is[loop.Index](e) || text != nil && text.Part || e.Op == loop.Unary{Token: token.MUL}) {
		holds, container = append(holds, w.nonNil(e.Args[0])), pointer.Elem().Underlying()
	}
	switch {
	case loop.Is[loop.Index](e):
		length := w.Length(e.Args[0])
		if array, ok := container.(*types.Array); ok {
			length = loop.Number(array.Len())
		} else if _, ok := container.(*types.Slice); !ok {
			return nil, false
		}
		index, knownIndex := w.known(steady(e.Args[1]))
		if n, knownLength := literal(length); knownLength && knownIndex && 0 <= index && index < n {
			return holds, true
		} else if knownIndex && index >= 0 {
			return append(holds, loop.Operation(length, token.GTR, loop.Number(index))), true
		}
		return append(holds, loop.Operation(w.converted(e.Args[1], types.Uint), token.LSS, w.converted(length, types.Uint))), true
	case binary.Token != token.ILLEGAL && isLane(e.Args[0].Type):
		return w.hazard(binary.Token, e.Args[1]), true
	}
	return holds, holds != nil || text != nil && text.Part
}

// hazard returns the condition on its right operand under which an operator does not panic, if there is one.
func (w *widener) hazard(op token.Token, operand *loop.Expr) []*loop.Expr {
	switch {
	case !isInteger(operand.Type) || loop.Is[loop.Const](operand):
	case op == token.QUO || op == token.REM:
		return []*loop.Expr{loop.Operation(operand, token.NEQ, loop.Number(0))}
	case (op == token.SHL || op == token.SHR) && !isUnsigned(operand.Type):
		return []*loop.Expr{loop.Operation(operand, token.GEQ, loop.Number(0))}
	}
	return nil
}

// threadIndices returns the values of the thread's indices.
func (w *widener) threadIndices(s *loop.Stmt) []*value {
	if w.indices != nil {
		return w.indices
	}
	first := &loop.Stmt{Kind: loop.Assign, Token: token.DEFINE, Rhs: []*loop.Expr{s.Rhs[0].With(s.Rhs[0].Args[0], loop.Number(0))}}
	for axis, index := range s.Lhs {
		v := w.newVar(loop.Int, nameOf(index), beforeRun)
		first.Lhs, w.indices = append(first.Lhs, v.Ref()), append(w.indices, steady(v.Ref()))
		if axis < len(s.Lhs)-1 {
			v.Source = &ir.Var{Name: v.Name}
			continue
		}
		step := w.threads.Lhs[0].Method("IndexStep", loop.Int)
		if v.Name += "First"; w.unitStep {
			w.guard(loop.Operation(step, token.EQL, loop.Number(1)))
			step = loop.Number(1)
		} else {
			step = w.define(step, "step")
		}
		w.indices[axis] = linear(plus(v.Ref(), times(w.place(), step)), step)
	}
	w.perRun = append(w.perRun, first)
	return w.indices
}

// needUnitStep starts again for runs whose last index moves by one, if that would simplify a stride.
func (w *widener) needUnitStep(stride *loop.Expr) {
	var usesStep func(e *loop.Expr) bool
	usesStep = func(e *loop.Expr) bool {
		return loop.Equal(e, w.indices[len(w.indices)-1].stride) || w.definition(e).Var() == nil && slices.ContainsFunc(w.definition(e).Args, usesStep)
	}
	if !w.unitStep && w.indices != nil && usesStep(stride) {
		w.unitStep = true
		panic(again{})
	}
}

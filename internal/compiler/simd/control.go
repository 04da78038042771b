package simd

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/compiler/simd/effect"
	"github.com/commopt/commopt/internal/compiler/simd/flow"
)

func (w *widener) list(list []*loop.Stmt) {
	for at, s := range list {
		if s.Pos.IsValid() {
			w.pos = s.Pos
		}
		switch s.Kind {
		case loop.Assign:
			w.assignment(s)
		case loop.Declare:
			w.declare(s.Lhs[0].Var())
		case loop.Eval:
			w.perform(s)
		case loop.If:
			w.branch(s)
		case loop.For:
			w.repeat(s, func(v *loop.Var) bool {
				return flow.Mentions(list[at+1:], v) || !slices.ContainsFunc(list[:at], func(earlier *loop.Stmt) bool {
					return earlier.Defines() && slices.ContainsFunc(earlier.Lhs, func(target *loop.Expr) bool { return target.Var() == v })
				})
			})
		case loop.Return: // of a helper, whose caller takes the results
		default:
			w.refuse("read at indices with closed forms", "its threads wait for elements")
		}
	}
}

func (w *widener) declare(v *loop.Var) {
	if strings.HasPrefix(v.TypeText, "*"+w.Plan.RT+".") {
		w.refuse("run the call at the end instead", "its threads defer a call")
	} else if w.pending[v] {
		w.env[v] = &value{typ: v.Type}
	} else {
		w.env[v] = w.settle(w.zero(v.Type), v.Name)
	}
}

func (w *widener) assignment(s *loop.Stmt) {
	var values []*value
	switch {
	case s.Token == token.INC || s.Token == token.DEC:
		op := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Token]
		values = []*value{w.eval(loop.Operation(s.Lhs[0], op, number(1, s.Lhs[0].Type).scalar))}
	case s.Token != token.DEFINE && s.Token != token.ASSIGN:
		values = []*value{w.eval(loop.Operation(s.Lhs[0], ir.Operator(s.Token), s.Rhs[0]))}
	case loop.Is[loop.Indices](s.Rhs[0]):
		values = slices.Clone(w.threadIndices(s))
	case len(s.Lhs) == len(s.Rhs):
		values = w.evalAll(s.Rhs)
	case callee(s.Rhs[0]) == nil:
		w.refuseExpr(s.Rhs[0])
	default:
		values = slices.Clone(w.eval(s.Rhs[0]).parts)
	}
	// Each target is found, and each value computed, before any is assigned.
	var sets []func(*value)
	for k, target := range s.Lhs {
		if loop.Is[loop.Blank](target) {
			sets = append(sets, func(*value) {})
			continue
		}
		if values[k] = w.fitted(values[k], target.Type); len(s.Lhs) > 1 || target.Root() != nil {
			values[k] = w.settle(values[k], nameOf(target))
		}
		sets = append(sets, w.setter(target, s.Defines()))
	}
	for k, set := range sets {
		set(values[k])
	}
}

// fitted returns v as it is after an assignment to a t.
func (w *widener) fitted(v *value, t types.Type) *value {
	switch v = w.retyped(v, t); {
	case types.Identical(types.Default(v.typ), types.Default(t)):
		return v
	case partTypes(t) != nil && partTypes(v.typ) != nil:
		return &value{typ: t, parts: w.split(v)}
	case !isBool(t):
		w.refuseType(t)
	}
	return w.widen(v).as(t)
}

func (w *widener) setter(target *loop.Expr, defines bool) func(*value) {
	switch root := target.Root(); {
	case root == nil:
		return w.storer(target)
	case !defines && (w.aliased[root] || w.env[root] == nil):
		w.refuse("pass it to helpers by value, or its address only in a call that is a statement or is assigned", "it assigns %s, which a pointer or a closure may reach", root.Name)
	case target.Var() != nil:
		return func(v *value) { w.env[root] = v }
	}
	k, setWhole := w.partNumber(target), w.setter(target.Args[0], false)
	return func(v *value) {
		whole := w.eval(target.Args[0])
		parts := slices.Clone(w.split(whole))
		parts[k] = v
		setWhole(&value{typ: whole.typ, parts: parts})
	}
}

func (w *widener) perform(s *loop.Stmt) {
	switch e := effect.Of(s); {
	case flow.IsFailure(s):
		w.refuse("fail only under a condition", "it always fails")
	case e.Stmt == nil:
		w.eval(s.Rhs[0])
	case e.Place() != nil:
		w.putInSums(e.Target, e.Place(), w.eval(*e.Value))
	case e.IsPut():
		w.put(e.Target, w.eval(*e.Value))
	default:
		w.storer(e.Target)(w.extremum(effect.Extremum(s.Rhs[0]), w.eval(e.Target), w.retyped(w.eval(*e.Value), e.Target.Type)))
	}
}

// An arm is some statements that not all threads run, with the values that they leave.
type arm struct {
	code []*loop.Stmt
	env  map[*loop.Var]*value
}

func (w *widener) arm(c context, write func()) *arm {
	a, env, outer := &arm{env: maps.Clone(w.env)}, w.env, w.context
	w.env, w.context = a.env, c
	w.nested = true
	w.within(a, write)
	w.env, w.context = env, outer
	return a
}

// within adds code to the end of an arm.
func (w *widener) within(a *arm, write func()) {
	out := w.out
	w.out = &a.code
	write()
	w.out = out
}

func (w *widener) branch(s *loop.Stmt) {
	test := w.eval(s.Rhs[0])
	holds, known := w.known(test)
	switch {
	case known && holds == 1 && !flow.Fails(s.Body):
		w.list(s.Body)
	case known && holds == 0 && !flow.Fails(s.Else):
		w.list(s.Else)
	case flow.Fails(s.Body):
		w.forbid(test)
		w.list(s.Else)
	case flow.Fails(s.Else):
		w.forbid(w.not(test))
		w.list(s.Body)
	case test.isSteady():
		w.fork(test.scalar, s)
	default:
		w.blend(w.settle(test, "holds"), s)
	}
	if !known {
		w.count(branchCost)
	}
}

// changed returns the variables from outside some statements that those assign.
func (w *widener) changed(lists ...[]*loop.Stmt) []*loop.Var {
	all := slices.DeleteFunc(flow.Assigned(lists...), func(v *loop.Var) bool { return w.env[v] == nil })
	loop.Each(slices.Concat(lists...), func(s *loop.Stmt) { // a helper may have run before, and left its variables
		all = slices.DeleteFunc(all, func(v *loop.Var) bool {
			return s.Defines() && slices.ContainsFunc(s.Lhs, func(target *loop.Expr) bool { return target.Var() == v })
		})
	})
	return all
}

// fork keeps an if whose test is steady.
func (w *widener) fork(test *loop.Expr, s *loop.Stmt) {
	c := context{mask: w.mask, branched: true, often: w.often / 2}
	effected := w.effected
	yes := w.arm(c, func() { w.list(s.Body) })
	effected, w.effected = w.effected, effected
	no := w.arm(c, func() { w.list(s.Else) })
	w.effected = w.effected || effected
	for _, v := range w.changed(s.Body, s.Else) {
		w.env[v] = w.zip(yes.env[v], no.env[v], v.Name, func(a, b *value, name string) *value {
			if w.same(a, b) {
				return a
			}
			joined := w.pin(w.common(a, b), name)
			w.within(yes, func() { w.set(joined, a) })
			w.within(no, func() { w.set(joined, b) })
			return joined
		})
	}
	w.pos = s.Pos
	w.emit(&loop.Stmt{Kind: loop.If, Rhs: []*loop.Expr{test}, Body: yes.code, Else: no.code})
}

func (w *widener) same(a, b *value) bool {
	equal := func(x, y *loop.Expr) bool { return x == y || x != nil && y != nil && loop.Equal(x, y) }
	return a.stair == b.stair && equal(a.scalar, b.scalar) && equal(a.stride, b.stride) && slices.EqualFunc(a.vectors, b.vectors, equal)
}

// common returns a first value for a variable that will be given a or b.
func (w *widener) common(a, b *value) *value {
	if a.isUndefined() {
		a = b
	} else if b.isUndefined() {
		b = a
	}
	_, isBasic := types.Unalias(a.typ).(*types.Basic)
	switch {
	case !isLane(a.typ):
		for _, v := range []*value{a, b} {
			if v.isSteady() && w.level(v.scalar) < inBody {
				return v
			}
		}
		w.refuse("choose it before the block", "it chooses a %s", typeName(a.typ))
	case a.scalar == nil || b.scalar == nil || isFloat(a.typ) || !isBasic:
	case a.stride == nil && b.stride == nil:
		return w.settle(w.zero(a.typ), "zero")
	case a.stride != nil && b.stride != nil && loop.Equal(a.stride, b.stride) && w.level(a.stride) < inBody:
		return linear(loop.Number(0), a.stride)
	}
	return w.widen(w.zero(a.typ))
}

// pin returns new variables that start as a number, and that set can change.
func (w *widener) pin(first *value, name string) *value {
	variable := func(e *loop.Expr) *loop.Expr {
		if n, known := w.constant(e); known && isBool(e.Type) {
			e = w.truth(n == 1)
		} else if known {
			e = loop.Number(n)
		}
		v := w.newVar(e.Type, name, inBody)
		v.Mutated = true
		w.emit(loop.Define(v, e))
		return v.Ref()
	}
	if first.vectors == nil {
		return &value{typ: first.typ, scalar: variable(first.scalar), stride: first.stride}
	}
	return w.vectorsOf(first.typ, w.jam, func(c int) *loop.Expr { return variable(first.vector(c)) })
}

func (w *widener) set(pinned, v *value) {
	switch {
	case v.isUndefined() || w.same(pinned, v):
	case pinned.vectors == nil:
		w.emit(loop.Assignment(pinned.scalar, token.ASSIGN, v.scalar))
	default:
		v = w.widen(v)
		for c, variable := range pinned.vectors {
			w.emit(loop.Assignment(variable, token.ASSIGN, v.vector(c)))
		}
	}
}

// blend runs both arms of an if, and gives each lane the values of its own.
func (w *widener) blend(test *value, s *loop.Stmt) {
	changed := w.changed(s.Body, s.Else)
	yes, no := w.under(test, s.Body, changed), w.under(w.not(test), s.Else, changed)
	w.pos = s.Pos
	for _, v := range changed {
		w.env[v] = w.settle(w.choose(test, yes[v], no[v]), v.Name)
	}
}

// under runs an arm for the lanes that meet a test, and returns the values that it leaves in those.
func (w *widener) under(test *value, list []*loop.Stmt, changed []*loop.Var) map[*loop.Var]*value {
	if len(list) == 0 {
		return maps.Clone(w.env)
	}
	mask, fragile := w.settle(w.masked(test), "taken"), w.fragile
	a := w.arm(context{mask: mask, branched: w.branched, often: w.often / 2}, func() { w.list(list) })
	if w.fragile == fragile && w.cost(a.code) < float64(worthSkipping*w.jam) {
		*w.out = append(*w.out, a.code...)
		return a.env
	}
	for _, v := range changed {
		a.env[v] = w.zip(a.env[v], w.env[v], v.Name, func(after, before *value, name string) *value {
			if w.same(after, before) || after.isSteady() && w.level(after.scalar) < inBody {
				return after
			}
			kept := w.pin(w.common(after, after), name)
			w.within(a, func() { w.set(kept, after) })
			return kept
		})
	}
	w.fragile = fragile
	w.emit(loop.When(w.anyOf(mask), a.code...))
	return a.env
}

// masked returns the lanes that get here and meet a test.
func (w *widener) masked(test *value) *value {
	if w.mask == nil {
		return w.widen(test)
	}
	return w.method("And", loop.Bool, w.mask, test)
}

func (w *widener) anyOf(mask *value) *loop.Expr {
	all := mask.vectors[0]
	for _, other := range mask.vectors[1:] {
		all = all.Method("Or", all.Type, other)
	}
	return w.ops(loop.Bool).Method("Any", loop.Bool, all)
}

// carried is a number that a loop changes: a variable, or one of its parts.
type carried struct {
	loop     *loop.Stmt
	variable *loop.Var
	part     int
}

// mostWrittenOut is how many trips of a loop are written out, so that it can index a thread's own array.
const mostWrittenOut = 16

func indexesLocal(e *loop.Expr) bool {
	return loop.Is[loop.Index](e) && isArray(e.Args[0].Type) && e.Root() != nil && !loop.Is[loop.Const](e.Args[1])
}

// repeat writes a loop. outlives says which variables matter after it.
func (w *widener) repeat(s *loop.Stmt, outlives func(*loop.Var) bool) {
	for trip := 0; trip <= mostWrittenOut && w.hasOwnArray(s.Body) && isPlain(s.Rhs[0]); trip++ {
		if holds, known := w.known(w.eval(s.Rhs[0])); !known {
			break
		} else if holds == 0 {
			return
		}
		w.list(s.Body)
	}

	changed, carries := w.changed(s.Body), 0
	for _, v := range changed {
		part := carried{s, v, 0}
		w.env[v] = w.each(w.env[v], v.Name, func(first *value, name string) *value {
			if part.part++; w.varying[part] || isFloat(first.typ) || first.scalar == nil {
				first = w.widen(first)
				carries++
			} else {
				first = w.settle(first, name)
			}
			return w.pin(first, name)
		})
	}
	c := context{mask: w.mask, branched: w.branched, often: w.often * usualTrips}
	if w.divergent[s] {
		c.mask = w.pin(w.masked(steady(w.truth(true))), "running")
	}
	w.carries, w.risked, w.effected = max(w.carries, carries), true, w.effected || effect.In(s.Body)

	result := &loop.Stmt{Kind: loop.For, Label: &loop.Label{Name: "loop"}}
	pinned := w.env
	result.Body = w.arm(c, func() {
		w.loopTest(s, result)
		w.list(s.Body)
		w.pos = s.Pos
		w.carry(s, changed, pinned, outlives)
	}).code
	w.fragile++
	w.emit(result)
}

// hasOwnArray reports whether a loop's body indexes an array that differs between threads, or that it changes.
func (w *widener) hasOwnArray(body []*loop.Stmt) bool {
	return loop.AnyExpr(body, func(e *loop.Expr) bool {
		if loop.Is[loop.Index](e) && isArray(e.Args[0].Type) && e.Args[0].Any(loop.Is[loop.Load]) {
			return true
		}
		return indexesLocal(e) && (w.env[e.Root()] == nil || !w.env[e.Root()].isSteady() || slices.Contains(flow.Assigned(body), e.Root()))
	})
}

// loopTest ends a loop when no lane goes on.
func (w *widener) loopTest(s, result *loop.Stmt) {
	test := w.eval(s.Rhs[0])
	w.count(1)
	switch {
	case w.divergent[s]:
		w.set(w.mask, w.masked(test))
		test = steady(w.anyOf(w.mask))
	case !test.isSteady():
		w.divergent[s] = true
		panic(again{})
	}
	if len(*w.out) == 0 {
		result.Rhs = []*loop.Expr{test.scalar}
	} else {
		w.emit(loop.When(test.scalar.Not(), &loop.Stmt{Kind: loop.Break, Label: result.Label}))
	}
}

// carry hands the values of one trip to the next.
func (w *widener) carry(s *loop.Stmt, changed []*loop.Var, pinned map[*loop.Var]*value, outlives func(*loop.Var) bool) {
	var targets, values []*value
	wrong := false
	for _, v := range changed {
		part, next := carried{s, v, 0}, w.env[v]
		if w.divergent[s] && outlives(v) {
			next = w.settle(w.choose(w.mask, next, pinned[v]), v.Name)
		}
		w.zip(pinned[v], next, v.Name, func(target, next *value, name string) *value {
			part.part++
			switch {
			case w.same(target, next):
				return target
			case target.vectors != nil:
				next = w.widen(next)
			case next.scalar == nil || !w.same(&value{stride: target.stride}, &value{stride: next.stride}):
				w.varying[part], wrong = true, true
			}
			// All are assigned at once, and one may be another's next value.
			isTarget := func(e *loop.Expr) bool { return e.Var() != nil && e.Var().Mutated }
			if next.scalar != nil && next.scalar.Any(isTarget) || next.vectors != nil && next.vectors[0].Any(isTarget) {
				next = w.pin(next, name)
			}
			targets, values = append(targets, target), append(values, next)
			return target
		})
	}
	if wrong {
		panic(again{})
	}
	for k, target := range targets {
		w.set(target, values[k])
	}
}

package sketch

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// maxElements is how many elements of a literal are kept, so that tables cost nothing.
const maxElements = 16

func (l *lowerer) expr(e ast.Expr) *Node {
	if e == nil {
		return node(None)
	}
	n := l.bare(e)
	if isError(l.info.TypeOf(e)) {
		return node(Error, n)
	}
	return n
}

// bare leaves a variable, field or element assignable.
func (l *lowerer) bare(e ast.Expr) *Node {
	if tv := l.info.Types[e]; tv.Value != nil {
		return literal(tv)
	} else if tv.IsNil() {
		return node(Const)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.bare(e.X)
	case *ast.Ident:
		switch object := l.info.ObjectOf(e).(type) {
		case *types.Var:
			v := l.variable(object)
			if v.Op == Global {
				l.at(e, v)
			}
			return v
		case *types.Func:
			return &Node{Op: Named, Name: Name(object)}
		}
	case *ast.FuncLit:
		if signature, ok := l.info.TypeOf(e).(*types.Signature); ok {
			return l.at(e, &Node{Op: Literal, Func: l.function(signature, e.Body)})
		}
	case *ast.CompositeLit:
		return l.composite(e)
	case *ast.SelectorExpr:
		return l.selector(e)
	case *ast.StarExpr:
		return l.at(e, node(Deref, l.expr(e.X)))
	case *ast.IndexListExpr:
		return l.bare(e.X)
	case *ast.IndexExpr:
		t := l.info.TypeOf(e.X)
		if is[*types.Signature](t) {
			return l.bare(e.X)
		} else if basic(t, types.IsString) {
			return node(Mix, l.expr(e.X), l.expr(e.Index))
		}
		return l.at(e, &Node{Op: Index, Flags: flag(Map, is[*types.Map](t)), Kids: []*Node{l.container(e.X), l.expr(e.Index)}})
	case *ast.SliceExpr:
		op := Slice
		if basic(l.info.TypeOf(e.X), types.IsString) {
			op = Mix
		}
		return node(op, l.container(e.X), l.expr(e.Low), l.expr(e.High), l.expr(e.Max))
	case *ast.TypeAssertExpr:
		return l.expr(e.X)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.BinaryExpr:
		flags := operands(l.info.TypeOf(e.X)) | flag(Comparable, l.info.Types[e.X].IsNil() || l.info.Types[e.Y].IsNil())
		return l.at(e, &Node{Op: Binary, Tok: e.Op, Flags: flags, Kids: []*Node{l.expr(e.X), l.expr(e.Y)}})
	case *ast.CallExpr:
		return l.call(e)
	}
	return node(Mix)
}

// Hash returns the N of a Const that is a string.
func Hash(text string) int64 {
	if text == "" {
		return 0
	}
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return int64(hash.Sum64())
}

func literal(tv types.TypeAndValue) *Node {
	n := node(Const)
	switch v := tv.Value; v.Kind() {
	case constant.Bool:
		if constant.BoolVal(v) {
			n.N = 1
		}
	case constant.String:
		n.N = Hash(constant.StringVal(v))
	default:
		var exact bool
		if n.N, exact = constant.Int64Val(constant.ToInt(v)); !exact {
			n = node(Mix)
		}
	}
	return typed(tv.Type, n)
}

func operands(t types.Type) Flags {
	if _, ok := types.Unalias(t).(*types.TypeParam); ok {
		return Generic
	}
	return flag(Integer, basic(t, types.IsInteger)) | flag(Float, basic(t, types.IsFloat|types.IsComplex)) |
		flag(Comparable, basic(t, types.IsInteger|types.IsBoolean|types.IsString))
}

// container gives an array by its address, so that it is indexed as a slice is.
func (l *lowerer) container(e ast.Expr) *Node {
	if is[*types.Array](l.info.TypeOf(e)) {
		return node(Addr, l.bare(e))
	}
	return l.expr(e)
}

func (l *lowerer) unary(e *ast.UnaryExpr) *Node {
	switch e.Op {
	case token.AND:
		return node(Addr, l.bare(e.X))
	case token.NOT:
		return node(Not, l.expr(e.X))
	case token.ARROW:
		return node(Receive, l.expr(e.X))
	}
	return node(Mix, l.expr(e.X))
}

func (l *lowerer) composite(e *ast.CompositeLit) *Node {
	t := l.info.TypeOf(e)
	pointer, elided := core(t).(*types.Pointer) // as in []*T{{...}}
	if elided {
		t = pointer.Elem()
	}
	n := node(Struct)
	fields, isStruct := core(t).(*types.Struct)
	for k, element := range e.Elts {
		part, key := node(Part), &Node{Op: Const, N: int64(k)}
		pair, keyed := element.(*ast.KeyValueExpr)
		switch {
		case isStruct && keyed:
			part.Name, element = l.fieldPath(t, pair.Key), pair.Value
		case isStruct:
			part.Name = fields.Field(k).Name()
		case keyed:
			key, element = l.expr(pair.Key), pair.Value
		}
		if !isStruct && k == maxElements {
			n.Kids = append(n.Kids, node(Part, node(Mix), node(Mix)))
			break
		}
		part.Kids = []*Node{l.expr(element), key}
		n.Kids = append(n.Kids, part)
	}
	if is[*types.Slice](t) || is[*types.Map](t) {
		n = node(New, n, node(None))
	}
	if n = typed(t, n); elided {
		return node(New, n, node(None))
	}
	return n
}

// fieldPath names the field that is a literal's key, after the embedded ones that promote it.
func (l *lowerer) fieldPath(t types.Type, key ast.Expr) string {
	name, _ := key.(*ast.Ident)
	field, ok := l.info.Uses[name].(*types.Var)
	if !ok {
		return types.ExprString(key)
	}
	_, path, _ := types.LookupFieldOrMethod(core(t), false, field.Pkg(), field.Name())
	var names []string
	for _, k := range path {
		if fields, ok := core(t).(*types.Struct); ok {
			names, t = append(names, fields.Field(k).Name()), fields.Field(k).Type()
		}
	}
	return cmp.Or(strings.Join(names, "."), field.Name())
}

// selector makes embedded fields and implicit dereferences explicit.
func (l *lowerer) selector(e *ast.SelectorExpr) *Node {
	selection := l.info.Selections[e]
	if selection == nil || selection.Kind() == types.MethodExpr {
		return l.bare(e.Sel)
	}
	n, t, path := l.bare(e.X), l.info.TypeOf(e.X), selection.Index()
	method, isMethod := selection.Obj().(*types.Func)
	if isMethod {
		path = path[:len(path)-1]
	}
	for _, k := range path {
		if pointer, ok := core(t).(*types.Pointer); ok {
			n, t = node(Deref, n), pointer.Elem()
		}
		fields, ok := core(t).(*types.Struct)
		if !ok {
			return node(Mix)
		}
		n, t = &Node{Op: Field, Name: fields.Field(k).Name(), Kids: []*Node{n}}, fields.Field(k).Type()
	}
	if !isMethod {
		return l.at(e, n)
	}
	if types.IsInterface(t) {
		return &Node{Op: Method, Flags: Dynamic, Name: method.Name(), Kids: []*Node{n}}
	}
	switch has, wants := is[*types.Pointer](t), is[*types.Pointer](method.Signature().Recv().Type()); {
	case wants && !has:
		n = node(Addr, n)
	case has && !wants:
		n = node(Deref, n)
	}
	return &Node{Op: Method, Name: Name(method), Kids: []*Node{n}}
}

func (l *lowerer) call(e *ast.CallExpr) *Node {
	t := l.info.TypeOf(e)
	if fun := l.info.Types[e.Fun]; fun.IsType() {
		rounds := basic(t, types.IsInteger) && basic(l.info.TypeOf(e.Args[0]), types.IsFloat)
		return typed(t, &Node{Op: Convert, Flags: flag(Float, rounds), Kids: []*Node{l.expr(e.Args[0])}})
	} else if fun.IsBuiltin() {
		return l.builtin(e)
	}
	call, args := l.at(e, node(Call, l.expr(e.Fun))), e.Args
	call.Flags = flag(Spread, e.Ellipsis.IsValid())
	if path, _ := Split(call.Kids[0].Name); path == knowledge.Par {
		call.Flags |= flag(Narrow, adjacent(args)) | l.elementFlags(t)
	}
	if len(args) == 1 {
		if tuple, ok := l.info.TypeOf(args[0]).(*types.Tuple); ok {
			first, values := l.spread(args, tuple.Len())
			call.Kids = append(call.Kids, values...)
			return seq(first, call)
		}
	}
	for _, arg := range args {
		call.Kids = append(call.Kids, l.expr(arg))
	}
	return call
}

// elementFlags describes the T of a *par.Reducer[T] or a *par.Table[K, T].
func (l *lowerer) elementFlags(t types.Type) Flags {
	if pointer, ok := t.(*types.Pointer); ok {
		if named, ok := pointer.Elem().(*types.Named); ok && named.TypeArgs().Len() > 0 {
			return operands(named.TypeArgs().At(named.TypeArgs().Len() - 1))
		}
	}
	return 0
}

// adjacent reports whether args are pairs of bounds with one index between them.
func adjacent(args []ast.Expr) bool {
	for k := 0; k+1 < len(args); k += 2 {
		lo, hi := types.ExprString(args[k]), types.ExprString(args[k+1])
		number, err := strconv.Atoi(lo)
		if hi != lo+" + 1" && lo != hi+" - 1" && (err != nil || hi != strconv.Itoa(number+1)) {
			return false
		}
	}
	return len(args) > 1
}

func (l *lowerer) builtin(e *ast.CallExpr) *Node {
	name := types.ExprString(ast.Unparen(e.Fun))
	if qualified, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr); ok {
		name = "unsafe." + qualified.Sel.Name
	}
	switch name {
	case "new":
		if arg := l.info.Types[e.Args[0]]; arg.IsType() {
			return node(New, zero(arg.Type), node(None))
		}
		return node(New, l.expr(e.Args[0]), node(None))
	case "make":
		length := node(None)
		if len(e.Args) > 1 && is[*types.Slice](l.info.TypeOf(e)) {
			length = l.expr(e.Args[1])
		}
		return typed(l.info.TypeOf(e), node(New, node(Const), length))
	}
	n := &Node{Op: Builtin, Name: name, Flags: flag(Spread, e.Ellipsis.IsValid())}
	for _, arg := range e.Args {
		n.Kids = append(n.Kids, l.expr(arg))
	}
	return l.at(e, n)
}

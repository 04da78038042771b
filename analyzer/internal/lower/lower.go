// Package lower turns the body of a block into IR.
//
// It inlines every function that touches distributed data, wherever it was
// declared, so that later passes see each access. Other functions stay calls,
// marked with their effects. What it cannot express, it refuses with a reason.
package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/commopt/commopt/analyzer/internal/effects"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/unwind"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// The bounds on code growth.
const (
	MaxStatements = 2000 // in a block, once its helpers are inlined and its loops unrolled
	MaxDepth      = 32   // of inlined calls
	MaxUnrolled   = 32   // trips of a loop that picks an array on each
)

// A Context is what lowering needs to know of the block's surroundings.
type Context struct {
	View   *view.View
	Oracle *effects.Oracle
	Scope  *scope.Scope

	// Unroll holds the loops to write out trip by trip.
	Unroll map[ast.Stmt]bool
	// Inline holds calls to inline although they touch no distributed data.
	Inline map[token.Position]bool

	// Choices says, for each function value or interface by name, which of its
	// possibilities to assume. PerThread has each thread test them instead.
	Choices   map[string]int
	PerThread bool

	host *frame // of the copied function that the block is in, if any
}

// A Block is a lowered body.
type Block struct {
	Index   []*ir.Var
	Element *ir.Var   // the thread's, in a ForEach
	Given   []*ir.Var // by the runtime, in a block over parts
	Body    []*ir.Stmt
	Over    knowledge.Over

	// Assumed must be shown on entry: tests to be true, and type assertions to hold.
	Assumed []*ir.Expr
	// Alternatives says how many possibilities each of the Choices has.
	Alternatives map[string]int
	// Labels names the function literals that Assumed tells apart.
	Labels map[*ast.FuncLit]ir.NameTag
	// Unrollable gives the loop that sets a variable, if it has few trips.
	Unrollable map[*ir.Var]ast.Stmt
}

type lowerer struct {
	Context
	block *Block
	*frame

	out               *[]*ir.Stmt
	at                *ir.Stmt // the positions for what is emitted
	statements        int
	meaningStatements int // statements in Meanings
	opaque            int // depth of code that is kept as text
	inMeanings        int // depth of Meanings
	active            []ast.Node
	copier            *Copier // while lowering the text of a copied function
	definitions       map[*ir.Var]*ir.Expr
	unwinder          *unwind.Unwinder
	catching          bool // a panic here may have deferred calls to run

	expanding          bool // in a Meaning that only vectors use
	expandedStatements int  // in those
}

// A frame is one function's body being lowered.
type frame struct {
	file     *view.File
	lexical  *frame // whose variables a function literal sees
	bindings map[token.Pos]binding
	typeArgs view.TypeArgs
	names    map[string]string // in a copied function, what its variables are called
	calls    *ir.InlinedCall   // that led here from the block's body, if any
	modelled token.Pos         // in a model, the user's call that it stands for

	outside bool // its expressions were evaluated before the block
	own     bool // its statements are the block's own
	thread  bool // returning ends the thread
	exit    *ir.Label
	results []*ir.Expr
	jumps   []jumpTarget
	defers
}

// A binding is what a variable stands for: a value, or a function known statically.
type binding struct {
	value  *ir.Expr
	fn     *thunk
	length *int64 // of a parameter that is given a list

	// A variable of a copied function exists outside the block, in frame.
	copied   bool
	frame    *frame
	concrete types.Type // of an interface value
}

// A thunk is an expression that denotes the same function whenever it is evaluated.
type thunk struct {
	expr  ast.Expr
	frame *frame
	yield *yield // instead: the body of a range over a function
}

func newFrame(file *view.File, lexical *frame) *frame {
	f := &frame{file: file, lexical: lexical, bindings: make(map[token.Pos]binding)}
	if lexical != nil {
		f.typeArgs, f.names, f.calls = lexical.typeArgs, lexical.names, lexical.calls
	}
	return f
}

func (f *frame) lookup(obj types.Object) (binding, bool) {
	for ; f != nil; f = f.lexical {
		if b, ok := f.bindings[obj.Pos()]; ok {
			return b, true
		}
	}
	return binding{}, false
}

// Body lowers the body of a call of par.For or the like.
func Body(c Context, call *ast.CallExpr, kind knowledge.Func) *Block {
	l := newLowerer(c, call)
	l.block.Over = kind.Over
	for range kind.Axes {
		l.block.Index = append(l.block.Index, l.Scope.NewVar(string(rune('i'+len(l.block.Index))), types.Typ[types.Int]))
	}
	body := call.Args[len(call.Args)-1]
	fn := l.resolve(body)
	if fn == nil {
		fn = l.produced(body)
		if fn != nil && ir.Any(l.block.Body, func(s *ir.Stmt) bool { return s.Effects()&(ir.Impure|ir.Gets) != 0 || s.HasExpr(isInline) }) {
			fn = nil
		}
	}
	if _, isCall := ast.Unparen(body).(*ast.CallExpr); fn == nil && !isCall {
		fn = l.assumeTarget(call, body, l.targets(call, body, call.Lparen))
	}
	if fn == nil || fn.body == nil {
		l.refuse(body, "write the function literal in the call, or name one function or method",
			"the body, %s, is not one known function", l.source(body))
	}
	params := l.threadParams(body)
	args := make([]argument, len(params))
	for k, v := range params {
		args[k].value = ir.Ref(v)
		if names := fn.params(); k < len(names) && names[k] != nil && names[k].Name != "_" {
			v.Name = names[k].Name
		}
	}
	f := l.enter(fn, args, call)
	f.own, f.thread, f.calls = true, true, nil
	l.within(f, func() { l.outermost(fn.body.List) })
	return l.block
}

// Expr lowers an expression that stands outside the block, without inlining.
func Expr(c Context, e ast.Expr) *ir.Expr {
	l := newLowerer(c, e)
	l.opaque++
	return l.expr(e)
}

func newLowerer(c Context, at ast.Node) *lowerer {
	l := &lowerer{Context: c, block: &Block{
		Unrollable: make(map[*ir.Var]ast.Stmt), Alternatives: make(map[string]int), Labels: make(map[*ast.FuncLit]ir.NameTag),
	}, frame: newFrame(c.View.File(at.Pos()), c.host), definitions: make(map[*ir.Var]*ir.Expr), unwinder: unwind.New(c.Scope)}
	position := c.View.Fset.Position(at.Pos())
	l.out, l.at = &l.block.Body, &ir.Stmt{Pos: position, Site: position}
	return l
}

func isInline(e *ir.Expr) bool { return e.Kind == ir.Inline }

func (l *lowerer) within(f *frame, lower func()) {
	outer := l.frame
	defer func() { l.frame = outer }()
	l.frame = f
	lower()
}

func (l *lowerer) emit(s *ir.Stmt) *ir.Stmt {
	count := &l.statements
	if l.inMeanings > 0 {
		count = &l.meaningStatements
	}
	if *count++; *count > MaxStatements {
		ir.Refuse(l.at.Site, "split the block, or keep distributed data out of its largest helpers",
			"with its helpers inlined, the block has more than %d statements", MaxStatements)
	}
	for k, value := range s.Rhs {
		if s.Op == token.DEFINE && len(s.Lhs) == len(s.Rhs) && s.Lhs[k].AsVar() != nil {
			l.definitions[s.Lhs[k].AsVar()] = value
		}
	}
	s.Comments, l.at.Comments = l.at.Comments, nil
	*l.out = append(*l.out, s.At(l.at))
	return s
}

// collect returns the statements that lower emits.
func (l *lowerer) collect(lower func()) (list []*ir.Stmt) {
	out, at := l.out, l.at
	defer func() { l.out, l.at = out, at }()
	l.out, l.at = &list, new(ir.Stmt).At(at)
	lower()
	return list
}

func (l *lowerer) position(n ast.Node) token.Position {
	if l.file.Model {
		return l.at.Pos
	}
	return l.calls.Within(l.View.Fset.Position(n.Pos()), l.file.Types.Path())
}

func (l *lowerer) refuse(n ast.Node, advice, format string, args ...any) {
	ir.Refuse(l.position(n), advice, format, args...)
}

func (l *lowerer) source(e ast.Expr) string { return types.ExprString(e) }

// declare makes the variable that an identifier defines.
func (l *lowerer) declare(id *ast.Ident) *ir.Expr {
	if id == nil || id.Name == "_" {
		return ir.Blank()
	}
	if l.copier != nil {
		return l.declareCopied(id)
	}
	v := &ir.Var{Name: id.Name} // the symbol of a type switch has no object
	if obj := l.file.Info.Defs[id]; obj != nil {
		facts := l.View.Variable(obj)
		v = l.Scope.NewVar(id.Name, l.typeArgs.Substitute(obj.Type()))
		v.Mutated, v.Escapes, v.Table = !facts.Fixed(), facts.Addressed, l.View.Table(obj)
	}
	v.InText, l.bindings[id.Pos()] = l.opaque > 0, binding{value: ir.Ref(v)}
	return ir.Ref(v)
}

// stable reports whether e has the same value whenever it is evaluated.
func (l *lowerer) stable(e *ir.Expr) bool {
	switch e.Kind {
	case ir.Local:
		return !e.AsVar().Mutated && !e.AsVar().Escapes
	case ir.Outer:
		// Threads do not write what other threads read.
		return l.View.Variable(e.Declared()).Fixed() || scope.NamedOf(e.Type) != nil && view.In(scope.NamedOf(e.Type).Obj(), knowledge.Par)
	}
	return false
}

// temporary emits "name := value", unless value is stable, and returns it.
func (l *lowerer) temporary(name string, value *ir.Expr) *ir.Expr {
	if l.stable(value) {
		return value
	}
	v := l.Scope.NewVar(name, types.Default(value.Type))
	l.emit(ir.Define(v, value))
	return ir.Ref(v)
}

// Package compile turns a lowered block into loops over a rank's threads, with
// the messages between them.
//
// A block is cut only where all threads agree on the phase. The Syncs and the
// loops around them form its skeleton, which a rank runs once; the stretches
// between are segments, which it runs for each thread. A read gets the cheapest
// route that can be shown to be right:
//
//	Own       its index is the thread's
//	Closed    its index has a closed form
//	Streamed  its index can be computed ahead, by a pure slice of the code
//	Awaited   otherwise: the thread stops there, and is resumed from a worklist
//
// A new strategy is a constant of [plan.Strategy]. If it only sends the elements of a route
// in another way, as Broadcast does for Closed, groupClosed or groupIrregular in requests.go
// picks it. If threads reach their elements in another way, it is also an [ir.Route], with
// a case in the function route in routes.go, and the back end builds its reads.
package compile

import (
	"go/token"
	"go/types"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/lower"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/slicing"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// Facts are what the block's surroundings say about the names it uses.
type Facts interface {
	// Written reports whether the block may assign a variable or field, or,
	// given nil, anything through a pointer.
	Written(types.Object) bool
	// WritesAnything reports whether Written is ever true.
	WritesAnything() bool
	// Varies reports whether a variable or field may differ between ranks.
	Varies(types.Object) bool
	// PointeeVaries is Varies for what a pointer to a type points to.
	PointeeVaries(types.Type) bool
	// Doubtful reports whether a variable or field cannot be shown to be the same on all ranks.
	Doubtful(types.Object) bool
	// PointeeDoubtful is Doubtful for what a pointer to a type points to.
	PointeeDoubtful(types.Type) bool
	// Repeats reports whether the block may run more than once.
	Repeats() bool
	// Fresh reports whether a variable always holds an array that was made for it.
	Fresh(types.Object) bool
	// Covered reports whether the block's domain is evidently an array's, or a slice of it.
	Covered(*ir.Array) bool
}

// A Result is a compiled block.
type Result struct {
	Kernel      *ir.Kernel
	Dependences []*Dependence // in the order of their requests
	// Updates are the block's updates of each of the Updated arrays.
	Updated []*ir.Array
	Updates map[*ir.Array][]*ir.Access
	// Overwritten holds the arrays of which every thread sets its own element.
	Overwritten map[*ir.Array]bool
	// Unroll lists variables that pick an array. With their loops written out,
	// the block may compile better.
	Unroll []*ir.Var
	// Compared names the values that the ranks compare before the block starts.
	Compared []string
	// Inline lists calls that may not end, and give an index. Inlined, they can be inspected.
	Inline []token.Position
	// Wider lists the layouts for which the block has to be compiled again, if it is to meet them.
	Wider []Layouts
}

// A Dependence is a transfer, with what is known in the block of its sources and its
// request. With what lies before the block, it becomes a [plan.Arc].
type Dependence struct {
	*ir.Transfer
	Strategy plan.Strategy
	Name     string
	Sources  []token.Position // in this block
	Complete bool             // no update before the block reaches the sinks

	Request token.Position // invalid if nothing in the block comes first
	Stop    string
	// Repeats says that the block itself may make the request again.
	Repeats bool
	// CanRaise says that only the block's start stops the request.
	CanRaise bool
}

type compiler struct {
	Facts
	off     plan.Optimizations
	layouts Layouts
	scope   *scope.Scope
	block   *lower.Block
	kernel  *ir.Kernel
	result  *Result

	definitions    map[*ir.Var]definition
	lifted         map[liftKey]*ir.Expr
	hoisted        ir.Map[*ir.Expr]
	hoistedResults ir.Map[[]*ir.Expr]
	skeleton       skeleton
	arrays         ir.Map[*ir.Array]          // by origin
	before         map[*ir.Access][]*ir.Array // updated earlier in the phase, by the same thread
	tree           *slicing.Tree
	nodes          []*node
	segments       []*segment
	covered        map[*ir.Stmt]bool // an inspector runs it too
}

type pass struct {
	name string
	run  func(*compiler)
}

// passes run in this order, for the reasons given. Each has a file in testdata that shows what it does.
var passes = []pass{
	{"normalize", (*compiler).normalize},     // the rest need every access in a statement
	{"skeleton", (*compiler).findSkeleton},   // says which variables are shared, which arrays and forms may use
	{"arrays", (*compiler).resolveArrays},    //
	{"forms", (*compiler).findForms},         // before temporaries hide the shape of an index
	{"routes", (*compiler).chooseRoutes},     // needs forms, and the phases of the skeleton
	{"isolate", (*compiler).isolateReads},    // last change to the body: a slice refers to its statements
	{"requests", (*compiler).placeRequests},  // may demote a read to Awaited
	{"agreement", (*compiler).planAgreement}, // needs the forms and keys that the arcs use
	{"direct", (*compiler).offerDirect},      // once the requests have risen, and before their indices are dropped
	{"steps", (*compiler).buildSteps},        // drops what only inspectors needed, so after them
	{"threads", (*compiler).trackThreads},    // needs the final loops
	{"scratch", (*compiler).planScratch},     // needs the variables that outlive a loop
	{"budgets", (*compiler).planBudgets},     // keeps the variables that outlive a loop
	{"rows", (*compiler).planRowLoops},       // in the bodies that have streams
	{"reuse", (*compiler).reuseEntry},        // in the final loops, after all that is hoisted
	{"omissions", (*compiler).findOmissions}, // names the statements of the final loops
	{"layouts", (*compiler).guardLayouts},    // of the routes that are left
}

// wavePasses take their place in a wavefront, which has one route and one loop.
var wavePasses = append(passes[:4:4], pass{"wavefront", (*compiler).planWavefront}, pass{"agreement", (*compiler).planAgreement}, pass{"scratch", (*compiler).planScratch})

// Block compiles a lowered block, or refuses to. It shows afterPass the kernel as
// lowering left it, under the name "lower", and then after each pass.
func Block(block *lower.Block, s *scope.Scope, facts Facts, off plan.Optimizations, layouts Layouts, afterPass func(pass string, k *ir.Kernel)) *Result {
	if block.Element != nil || layouts != Regular {
		// Only a row's owner knows whether it has threads, and they share the row's index. Likewise only an owner knows its indices.
		off |= plan.Pushing
	}
	c := &compiler{
		Facts: facts, off: off, layouts: layouts, scope: s, block: block,
		kernel: &ir.Kernel{
			Index: block.Index, Element: block.Element, Given: block.Given, Wavefront: block.Over == knowledge.Wavefront, Body: block.Body,
			Types: s.TypeDecls, Outside: s.Used, RT: s.Import(knowledge.RT, "rt"),
		},
		definitions: make(map[*ir.Var]definition),
		lifted:      make(map[liftKey]*ir.Expr),
		before:      make(map[*ir.Access][]*ir.Array),
		covered:     make(map[*ir.Stmt]bool),
	}
	c.result = &Result{Kernel: c.kernel, Updates: make(map[*ir.Array][]*ir.Access), Overwritten: make(map[*ir.Array]bool)}
	for _, name := range []string{"bool", "int", "uint"} {
		c.scope.Builtin(name, token.Position{})
	}
	c.kernel.True, c.kernel.False, c.kernel.Hidden = s.BoolName(true), s.BoolName(false), s.Hidden()
	if c.kernel.Len = "len"; !s.Sees(types.Universe.Lookup("len")) {
		c.kernel.Len = c.kernel.RT + ".Len"
	}
	afterPass("lower", c.kernel)
	all := passes
	if c.kernel.Wavefront {
		all = wavePasses
	}
	for _, pass := range all {
		pass.run(c)
		afterPass(pass.name, c.kernel)
	}
	return c.result
}

// eachAccess visits the reads and updates of a list, in the order of evaluation.
func eachAccess(list []*ir.Stmt, visit func(s *ir.Stmt, e *ir.Expr)) {
	ir.Each(list, func(s *ir.Stmt) {
		s.EachExpr(func(e *ir.Expr) {
			if e.Kind == ir.Touch {
				visit(s, e)
			}
		})
	})
}

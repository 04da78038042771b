package ir

import (
	"go/token"
	"go/types"
	"slices"
)

// An Op is a method of distributed data, named as in package par.
type Op string

// The accesses.
const (
	Get    Op = "Get"
	Row    Op = "Row"
	RowLen Op = "RowLen"
	Set    Op = "Set"
	SetRow Op = "SetRow"
	Append Op = "Append"
	Add    Op = "Add"
	Min    Op = "Min"
	Max    Op = "Max"
)

// IsRead reports whether op returns an element.
func (op Op) IsRead() bool { return op == Get || op == Row || op == RowLen }

// A Route is how compiled code reaches an element.
type Route uint8

// The routes.
const (
	Logged   Route = iota // an update through the array's own methods
	Own                   // a slice of the threads' own elements
	Closed                // a halo, which the owners push
	Streamed              // the next of the values that an inspector asked for
	Awaited               // the array's own Get, once a worklist has fetched the element
)

// An Access is one read or update in the code.
type Access struct {
	Op      Op
	Dims    int        // 0 for an update through a par.Elem of unknown origin
	Element types.Type // of the array, or of a row
	Package string     // what par is called at the block, if Op is a function of it
	Pos     token.Position

	Array    *Array // nil if it is known only when the thread gets here
	Route    Route
	Transfer *Transfer
	Ordinal  int  // among the transfer's reads
	Seen     bool // a read that must look for the thread's own logged updates

	// Checked says that only threads under some condition get here, so that the
	// array may be nil, or smaller than the domain.
	Checked bool

	Forms   []*Form // of the indices, if all have one
	Offsets []*Expr // if every index is the thread's own plus a shared number; nil for 0
}

// A Lane says how a closed read gets its element in a sweep, without its index.
type Lane uint8

// The kinds of lane.
const (
	NoLane Lane = iota
	Moving      // from a slice, at the thread's place in its run
	Fixed       // once for the run
)

// Lane returns the kind that a read can have, in a block with so many indices.
func (a *Access) Lane(dims int) Lane {
	moves := func(f *Form) bool { return f.Op == Axis && f.N == dims-1 }
	jumps := func(f *Form) bool {
		return f.Op == Between || f.Axes()>>(dims-1)&1 != 0 && slices.Contains([]FormOp{"Div", "Shr", "Xor", "Or"}, f.Op)
	}
	switch {
	case a.Route != Closed || a.Seen || slices.ContainsFunc(a.Forms, func(f *Form) bool { return f.Any(jumps) }):
		return NoLane
	case slices.ContainsFunc(a.Forms, func(f *Form) bool { return f.Any(moves) }):
		return Moving
	}
	return Fixed
}

// IsLists reports whether the access is to a Lists.
func (a *Access) IsLists() bool {
	return a.Op == Row || a.Op == RowLen || a.Op == SetRow || a.Op == Append
}

// ReadsLengths reports whether the access takes the lengths of a Lists in place of its rows.
// The threads' own rows are at hand anyway.
func (a *Access) ReadsLengths() bool { return a.Op == RowLen && a.Route != Own }

// Indices returns the index operands of a Touch.
func (e *Expr) Indices() []*Expr { return e.Args[1 : 1+e.AsAccess().Dims] }

// Evaluated returns the operands that a thread computes, unless an inspector has given up.
// It needs no array and no index for its own element, or for one that was asked for.
func (e *Expr) Evaluated() []*Expr {
	if a := e.AsAccess(); a != nil && !a.Seen && (a.Route == Own || a.Route == Streamed) {
		return e.Args[1+a.Dims:]
	}
	return e.Args
}

// An Array is an array or Lists that is the same for all of a block's threads.
type Array struct {
	Expr    *Expr  // an Outer or a shared variable
	Name    string // as the user would write it
	Origin  *Expr  // in terms of the block's surroundings
	Lists   bool
	Dims    int
	Element types.Type
}

// A FormOp is a way of building a closed form. Most are named as methods of rt.Span.
type FormOp string

// The forms that are not a method with one number as its operand.
const (
	Axis    FormOp = "Axis"  // the thread's index number N
	Uniform FormOp = "Const" // K
	Sum     FormOp = "Add"   // A + B
	Between FormOp = "To"    // A to B inclusive
	Nowhere FormOp = "None"
	Below   FormOp = "Below" // if A < K then B else C
	Above   FormOp = "Above"
	EqualTo FormOp = "Is"
	Plus    FormOp = "Plus"
	Times   FormOp = "Times"
)

// A Form is an index as a function of the thread's indices and shared numbers.
// Its value is a set, since it may stand for all trips of an inner loop.
type Form struct {
	Op      FormOp
	A, B, C *Form
	K       *Expr
	N       int
	Counter *Var // of the loop whose trips a Between stands for, if any
}

// Axes returns a bit for each of the thread's indices that f's values follow.
func (f *Form) Axes() uint {
	switch {
	case f == nil:
		return 0
	case f.Op == Axis:
		return 1 << f.N
	case f.IsChoice():
		return f.B.Axes() | f.C.Axes()
	}
	return f.A.Axes() | f.B.Axes()
}

// IsChoice reports whether f picks B or C by a test.
func (f *Form) IsChoice() bool { return f.Op == Below || f.Op == Above || f.Op == EqualTo }

// Any reports whether f or a part of it satisfies test.
func (f *Form) Any(test func(*Form) bool) bool {
	return f != nil && (test(f) || f.A.Any(test) || f.B.Any(test) || f.C.Any(test))
}

// The strategies that the back end tells apart, as package plan names them.
const LocalArc, PushArc = "local", "push"

// A Transfer is an arc as the code sees it.
type Transfer struct {
	Tag      int
	Strategy string
	Route    Route
	Array    *Array  // nil if the accesses name theirs only when they run
	Sinks    []*Expr // Touches

	// Bounded says that the Forms of a Logged transfer tell who updates whom.
	Bounded bool
	// Outbox is set if its updates need no log. The Rivals are read, anywhere.
	Outbox *Write

	// For a Streamed transfer. With a Key, it is inspected only when that changes.
	Inspector *Loop
	Key       *Key
	// Budgeted says that the inspector may give up, and leave the indices to the threads.
	Budgeted bool
}

// IsBudgeted reports whether e is a read whose inspector may give up.
func (e *Expr) IsBudgeted() bool {
	return e.Kind == Touch && e.AsAccess().Transfer != nil && e.AsAccess().Transfer.Budgeted
}

// A Key lists all that some indices depend on, besides the thread.
type Key struct {
	Values   []*Expr
	Contents []*Array
}

// A Loop runs some statements for each of a rank's threads.
type Loop struct {
	Body   []*Stmt
	States [][]*Stmt // instead, for a worklist

	Writes []Write // the arrays that it updates through views

	// Its threads may run in any order, those first that need nothing remote from the halos that Split it.
	Split []*Transfer
	Late  []*Transfer // those of them that have not been waited for

	// If the inspector of one of the Budgeted transfers gives up, Indexed runs in place of Body.
	Budgeted []*Transfer
	Indexed  []*Stmt

	SkipsEnded bool // some threads may have returned before it
	MarksEnded bool // a thread that returns must be skipped later
}

// Statements returns all of l's statements.
func (l *Loop) Statements() []*Stmt {
	all := l.Body
	for _, state := range l.States {
		all = append(all[:len(all):len(all)], state...)
	}
	return all
}

// A Write is an array whose threads update only their own elements.
type Write struct {
	Array *Array
	// Rivals may be the same array, and are read at other indices in the phase.
	Rivals []*Array
}

// StepKind classifies what a rank does between loops.
type StepKind uint8

// The kinds of step.
const (
	Threads  StepKind = iota // run Loop
	Request                  // start Transfer, or announce its updates
	Wait                     // for Transfer
	EndPhase                 //
	Once                     // run Stmt, whose variables are shared
	Control                  // Stmt's header, with Steps and Else as its bodies
	Phases                   // repeat Steps, which end in a worklist, while threads live
)

// A Step is one thing that a rank does for all its threads.
type Step struct {
	Kind        StepKind
	Loop        *Loop
	Transfer    *Transfer
	Stmt        *Stmt
	Steps, Else []*Step

	// MayBeLast says that all threads may have returned by this EndPhase, in a
	// loop that then need not end by itself.
	MayBeLast bool
}

// EachStep visits the steps of a list, each before those inside it.
func EachStep(steps []*Step, visit func(*Step)) {
	for _, s := range steps {
		visit(s)
		EachStep(s.Steps, visit)
		EachStep(s.Else, visit)
	}
}

// A Guard is a condition, tested on entry, that the compiled code relies on.
type Guard struct {
	Test   string // Exists, Covers or Distinct, as in package rt
	Arrays []*Array
}

// A Stage says how far the passes have taken a kernel, and so which invariants hold.
type Stage uint8

// The stages, in order.
const (
	Lowered Stage = iota
	Flat          // no expression is an Inline
	Routed        // each access has what its route needs, and its transfer
	Cut           // Steps have taken the place of Body, and wait for what they read
	Spilled       // a loop uses no variable of another, unless that is spilled
)

// A Kernel is the compiled form of a block, or of the requests hoisted out of one.
type Kernel struct {
	Stage Stage
	Body  []*Stmt // what a thread runs, until it is Cut

	Index         []*Var   // the thread's
	Element       *Var     // the thread's, in a block over the elements of a Lists
	Types         []string // declarations of the local types
	Prologue      []*Stmt  // defines shared variables; a panic here is a failed guard
	Assumed       []*Expr  // tests, and type assertions, that pick this version of the block
	Guards        []Guard
	Votes         bool    // it starts only if its guards hold on all ranks,
	Agreed        []*Expr // and these numbers are the same on all
	Steps         []*Step
	CountsReturns bool   // for a step that MayBeLast
	ReusesScratch bool   // no thread refers to scratch memory from one loop to the next
	Spilled       []*Var // outlive a loop

	// SafeIf has, for some of what may panic in a loop that is Split, shared conditions under which
	// it does not. For an expression they cover its operands too.
	SafeIf map[Node][]*Expr

	Outside   map[string]bool // names that the code uses from its surroundings
	True, Len string          // what true and len are called there
	RT        string          // what package rt is called there
}

// A Node is an *Expr or a *Stmt.
type Node interface{ node() }

func (*Expr) node() {}
func (*Stmt) node() {}

// Edits are the changes to one file. Offsets count bytes of its source.
type Edits struct {
	Blocks     []Replacement
	Prefetches []Prefetch
	Copies     []Copy
	Support
}

// Support is what a file needs besides the compiled code.
type Support struct {
	Labels map[int]NameTag // by the offset of a function literal

	// Imports and Bridges are added only if the new code uses their names. A
	// bridge is an exported declaration through which inlined code reaches
	// something that it cannot name.
	Imports map[string]string // by name
	Bridges map[string]string // their source, by a name that may be a method's

	// Idle is a declaration that uses package par, if only compiled calls did.
	Idle string
}

// A Replacement compiles the call of par.For whose parenthesis is at Offset.
type Replacement struct {
	Offset  int
	Kernels Versions
}

// A NameTag lets compiled code recognize a function literal's values.
type NameTag struct{ RT, Name string }

// A Copy replaces the function in the call whose parenthesis is at Offset by a
// literal, in which its blocks are compiled for the functions that this call passes.
type Copy struct {
	Offset   int
	Literal  *Expr
	Receiver *Expr // becomes the first argument
}

// A Prefetch goes before the statement at Offset.
type Prefetch struct {
	Offset     int
	Block      token.Position
	Domain     *Expr
	DomainType string
	Kernel     *Kernel
}

package ir

import (
	"go/token"
	"slices"
)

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
	// Fenced says that it takes a fence all the same, since a long range could mean an empty message to every rank.
	Fenced bool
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
	a := e.AsAccess()
	return a != nil && a.Transfer != nil && a.Transfer.Budgeted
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

	// Sweeps says that it has no stream, whose one cursor would tie it to one copy of its body.
	Sweeps bool
	// Its threads may run in any order, those first that need nothing remote from the halos that Split it.
	Split []*Transfer
	Late  []*Transfer // those of them that its threads wait for, as they need them
	// InOrder says that its threads run in row-major order all the same.
	InOrder bool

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

// A Write is an array whose threads update only their own elements, or their own regions.
type Write struct {
	Array  *Array
	Region *Region
	// Rivals may be the same array, and are read at other indices in the phase.
	Rivals []*Array
	// Halos are those of further rivals, which may turn out not to reach what is updated.
	Halos []*Transfer
	// Overwrites says that each thread that runs the loop sets its element, and has not read it.
	Overwrites bool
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
	Test   string // a function of package rt, such as Exists, Covers or Distinct
	Arrays []*Array
}

// Exists reports whether g holds only if its array is not nil.
func (g Guard) Exists() bool { return g.Test == "Exists" || g.Test == "Covers" }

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
	Pos token.Position // of the block

	Stage Stage
	Body  []*Stmt // what a thread runs, until it is Cut

	Index         []*Var   // the thread's
	Element       *Var     // the thread's, in a block over the elements of a Lists
	Callee        string   // the function of package rt that runs it, unless it stands for a plain For
	Given         []*Var   // what that passes it besides its Exec
	Wavefront     bool     // its one loop runs in order, and all its accesses are InRows
	InTurns       *Refusal // why that cannot be pipelined, if so
	Types         []string // declarations of the local types
	Prologue      []*Stmt  // defines shared variables; a panic here is a failed guard
	Assumed       []*Expr  // tests, and type assertions, that pick this version of the block
	Guards        []Guard
	Votes         bool    // it starts only if its guards hold on all ranks,
	Agreed        []*Expr // and these numbers are the same on all
	Steps         []*Step
	CountsReturns bool      // for a step that MayBeLast
	Thin          bool      // its rows evidently have only a few threads
	ReusesScratch bool      // no thread refers to scratch memory from one loop to the next
	PutsNothing   bool      // and a reduction may be under way while it runs
	Spilled       []*Var    // outlive a loop
	Chaining      *Chaining // if it may be put off

	// SafeIf has, for some of what may panic in a loop that is Split, shared conditions under which
	// it does not. For an expression they cover its operands too.
	SafeIf map[Node][]*Expr

	Outside          map[string]bool // names that the code uses from its surroundings
	Hidden           map[string]bool // the predeclared names that are shadowed there
	True, False, Len string          // what true, false and len are called there
	RT               string          // what package rt is called there
}

// params returns the variables that a thread starts with.
func (k *Kernel) params() []*Var {
	if k.Element != nil {
		return append(slices.Clip(k.Index), k.Element)
	}
	return slices.Concat(k.Index, k.Given)
}

// A Node is an *Expr or a *Stmt.
type Node interface{ node() }

func (*Expr) node() {}
func (*Stmt) node() {}

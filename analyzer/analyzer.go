// Package analyzer decides how each par block runs, and writes that down as a
// [plan.Program].
//
// The pipeline, in order:
//
//	view     indexes the packages that may be read and changed
//	effects  builds SSA, and learns what calls do and which values vary by rank
//	lower    turns a block into IR, and inlines what touches distributed data
//	compile  finds arcs, gives each a strategy, and cuts the block into loops
//	place    raises requests out of the block, and finds the arcs' sources
//	backend  builds the loop IR, and runs the passes that make plain Go of it
//
// A block that one of the steps refuses stays batched, which is always right.
// The vet checks are in package checks.
//
// A package and its test variant share syntax but not types, so facts are keyed by position. Tags
// count up through a package's files in order of name, test files last.
//
// # Syncs
//
// Where all threads agree on the phase, a rank runs the loop around a Sync once, with loops over
// its threads inside. They agree if the loop's header uses only shared numbers and its own
// counters, and no break, continue or data-dependent return leaves it. If threads can return, the
// ranks ask whether any is left at phase 65,536, and each time that count doubles. From the first
// Sync where they may not agree, the rest of the block is a worklist, with a fence for each phase.
//
// # Inspectors
//
// The statements that an irregular index depends on are copied into an inspector, which only
// records indices. The block's own loop takes the replies in that order, and drops whatever only
// the index needed. An index with side effects is computed once, and the loop is cut after it. If
// an inspector panics, the panic is held back until the thread would have met it.
//
// An inspector leaves out the checks that its indices do not depend on, and one of those may be all
// that ends a loop. So it counts its trips against a budget. If it gives up, the rank fetches the
// whole array, and its threads run a second copy of their loop, which meets the checks. Recursion,
// and allocations of a size that only a check bounds, are left to the thread.
//
// # Updates
//
// The view of a thread's own elements is the share itself, unless another thread may read an
// element that is updated. The analyzer rules that out for the other colour of a red-black sweep,
// and the runtime for reads that lie apart from all updates, such as a pivot row. Updates of other
// elements get an outbox if
//
//   - no thread reads what it has updated, and none is a SetRow;
//   - no Sync under a condition lies between them, and every updated array is named or is a member
//     of a slice; and
//   - they are all integer Adds, all Mins or all Maxes, which commute, or come from one loop that
//     is no worklist.
//
// Only a row's owner knows whether it has threads, so a ForEach has no closed forms, and its
// requests do not leave it. The threads of a row share its index, so their updates there need an
// outbox or the log too.
//
// # Versions
//
// A block gets a version for each combination of the function values and interfaces that it calls,
// and one is picked on entry. A value that differs between threads, or has too many combinations,
// is tested in each thread. A closure that another function has made notes which variables it
// captured, and is inlined with those. A helper that uses unexported names is reached through
// accessors that are added to its package, or to one that imports it if it is internal.
//
// In a program that makes a layout by owner, a block gets up to two more versions, whose arcs
// explain does not list. One gathers what would have had a closed form. The other also gathers an
// array that is used at the thread's own index but is laid out differently.
//
// # Takes
//
// A statement that only assigns a Take to local variables moves down, past the blocks that put
// nothing and do not use them. It stays in its list of statements, and does not pass a clock,
// output, a jump or another collective call. It does not move if a function around it may recover,
// or if some ranks may make it in one place and the rest in another.
package analyzer

import (
	"fmt"
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/analyzer/plan"
)

// Analyzer plans one package by itself. Its result is a *plan.Package, and with
// its flag "remarks" it reports each decision. Code in other packages that uses
// par is not in its view, so it leaves more blocks batched than [Plan] does.
var Analyzer = &analysis.Analyzer{
	Name:       "parplan",
	Doc:        "plan the communication of par blocks, and with -remarks report it",
	Run:        run,
	ResultType: reflect.TypeFor[*plan.Package](),
}

var remarks bool

func init() {
	Analyzer.Flags.BoolVar(&remarks, "remarks", false, "report each block's arcs, or why it stays batched")
}

func run(pass *analysis.Pass) (any, error) {
	if !importsPar(pass.Pkg) {
		return &plan.Package{Path: pass.Pkg.Path()}, nil
	}
	v := view.New(pass.Fset, []*view.Package{{Types: pass.Pkg, Info: pass.TypesInfo, Syntax: pass.Files}}, pass.ReadFile)
	p := newPlanner(v, Options{})
	program := p.plan()
	if remarks {
		for _, b := range p.blocks {
			b.report(pass)
		}
	}
	return program.Packages[0], nil
}

func (b *block) report(pass *analysis.Pass) {
	if b.Mode == plan.Batched {
		pass.Reportf(b.call.Pos(), "batched: %s; %s", b.Reason, b.Advice)
	}
	for _, arc := range b.Arcs {
		if arc.Strategy == plan.Local {
			continue
		}
		message := fmt.Sprintf("arc %d: %s %s", arc.Tag, arc.Strategy, arc.Array)
		if arc.Strategy != plan.Scatter {
			message += fmt.Sprintf(", requested at line %d", arc.Request.Line)
		}
		at := b.call.Pos()
		if sink, file := arc.Sinks[0], pass.Fset.File(at); sink.Filename == file.Name() {
			at = file.Pos(sink.Offset)
		}
		pass.Reportf(at, "%s", message)
	}
}

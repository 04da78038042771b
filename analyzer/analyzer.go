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

// Package parcheck makes a check of par from the words for its faults. It places
// each finding, and adds the related positions and the way through helpers.
package parcheck

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/finding"
	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
)

// A Check reports the faults of some kinds.
type Check struct {
	Name, Doc string
	Kinds     []trace.Kind
	Describe  func(*analysis.Pass, trace.Fault) Words
}

// Words describe one fault.
type Words struct {
	Problem, Advice string
	Context, Also   string // for the fault's sites of these names
	Fixes           []analysis.SuggestedFix
}

// Analyzer returns the check in the standard form.
func (c Check) Analyzer() *analysis.Analyzer {
	return finding.Par(&analysis.Analyzer{
		Name: c.Name, Doc: c.Doc, Requires: []*analysis.Analyzer{trace.Analyzer},
		Run: func(pass *analysis.Pass) (any, error) {
			faults := pass.ResultOf[trace.Analyzer].(trace.Faults).Of(c.Kinds...)
			slices.SortStableFunc(faults, func(a, b trace.Fault) int { return int(a.At.Syntax().Pos() - b.At.Syntax().Pos()) })
			for _, f := range faults {
				pass.Report(diagnostic(f, c.Describe(pass, f)))
			}
			return nil, nil
		},
	})
}

func diagnostic(f trace.Fault, words Words) analysis.Diagnostic {
	d := analysis.Diagnostic{Message: words.Problem + way(f) + ": " + words.Advice, SuggestedFixes: words.Fixes}
	d.Pos, d.End = extent(f.At.Syntax())
	relate := func(site *trace.Site, message string) {
		if site = site.Home(); site != nil && message != "" {
			if pos, end := extent(site.Syntax()); pos != d.Pos {
				d.Related = append(d.Related, analysis.RelatedInformation{Pos: pos, End: end, Message: message})
			}
		}
	}
	if f.Site.Syntax() != nil {
		relate(f.Site, "it happens here")
	}
	relate(f.Context, words.Context)
	relate(f.Also, words.Also)
	if f.Cause != nil && (f.Context == nil || f.Cause.Site.Node != f.Context.Node) {
		relate(f.Cause.Site, string(f.Cause.Source)+" comes in here")
	}
	return d
}

// way says how the reported place leads to the fault, if that is elsewhere.
func way(f trace.Fault) string {
	if f.Site.Node == f.At.Node {
		return ""
	}
	where := fmt.Sprintf("at %s:%d", f.Site.File, f.Site.Node.Line)
	if call, ok := f.At.Syntax().(*ast.CallExpr); ok && f.At != f.Context {
		return fmt.Sprintf(" (through %s, %s)", types.ExprString(call.Fun), where)
	}
	return " (" + where + ")"
}

// extent returns the part of a node to underline, which leaves out bodies.
func extent(n ast.Node) (pos, end token.Pos) {
	switch n := n.(type) {
	case *ast.CallExpr:
		if literal, ok := n.Fun.(*ast.FuncLit); ok {
			return extent(literal.Type)
		}
		return n.Pos(), n.Fun.End()
	case *ast.IfStmt:
		return n.Cond.Pos(), n.Cond.End()
	case *ast.RangeStmt:
		return n.X.Pos(), n.X.End()
	case *ast.ForStmt:
		if n.Cond != nil {
			return n.Cond.Pos(), n.Cond.End()
		}
		return n.Pos(), n.Body.Pos()
	case *ast.CaseClause:
		return n.Pos(), n.Colon
	case *ast.CommClause:
		return n.Pos(), n.Colon
	case *ast.BlockStmt:
		return n.Pos(), n.Pos() + 1
	}
	return n.Pos(), n.End()
}

// Line returns a site's file and line, for a message.
func Line(pass *analysis.Pass, s *trace.Site) string {
	if syntax := s.Syntax(); syntax != nil {
		return fmt.Sprintf("%s:%d", filepath.Base(pass.Fset.Position(syntax.Pos()).Filename), s.Node.Line)
	}
	return fmt.Sprintf("%s:%d", s.File, s.Node.Line)
}

// Written names what the fault's site writes.
func Written(f trace.Fault) string {
	target := f.Site.Node
	if target.Op != sketch.Assign {
		return "captured memory with " + f.What
	}
	for len(target.Kids) > 0 {
		target = target.Kids[0]
	}
	if target.Op == sketch.Global {
		return "package-level " + f.What
	}
	return "captured " + f.What
}

// Appends reports whether n is like x = append(x, y).
func Appends(n *sketch.Node) bool {
	return n.Op == sketch.Assign && n.Kids[1].Op == sketch.Builtin && n.Kids[1].Name == "append" && n.Kids[1].Kids[0].Op != sketch.Slice
}

// BlockStarts is the note for a fault whose context is a block.
const BlockStarts = "the block starts here"

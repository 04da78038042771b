package chain

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A Stop is something that ends a chain.
type Stop struct {
	Pos    token.Pos
	Reason string // such as "calls time.Now"
}

// stopIn returns the first thing in some code that is not quiet, or nil. Nil parts are left out.
func (p *Program) stopIn(parts ...ast.Node) (stop *Stop) {
	for _, part := range parts {
		if part == nil {
			continue
		}
		info := p.infoAt(part)
		inspect(part, func(n ast.Node) bool {
			if stop == nil {
				if reason := p.noiseOf(info, n); reason != "" {
					stop = &Stop{n.Pos(), reason}
				}
			}
			return stop == nil
		})
	}
	return stop
}

// noiseOf says why a node is not quiet, without its children.
func (p *Program) noiseOf(info *types.Info, n ast.Node) string {
	written := make(ir.Cells)
	if p.addWrites(written, info, n); written.Meet(p.Lazy) != "" {
		return "sets " + written.Meet(p.Lazy) + ", which a block reads"
	}
	switch n := n.(type) {
	case *ast.GoStmt:
		return "starts a goroutine"
	case *ast.SendStmt, *ast.SelectStmt:
		return "uses a channel"
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			return "uses a channel"
		}
	case *ast.RangeStmt:
		switch ir.Core(info.TypeOf(n.X)).(type) {
		case *types.Chan:
			return "uses a channel"
		case *types.Signature:
			return "ranges over a function"
		}
	case *ast.CallExpr:
		return p.noiseOfCall(info, n)
	}
	return ""
}

func (p *Program) noiseOfCall(info *types.Info, call *ast.CallExpr) string {
	switch name := builtinOf(info, call); name {
	case "print", "println", "close", "recover", "panic":
		return "calls " + name
	}
	if tv := info.Types[call.Fun]; tv.IsType() || tv.IsBuiltin() {
		return ""
	}
	named := typeutil.StaticCallee(info, call)
	loud := "calls " + types.ExprString(call.Fun)
	if known := p.knownOf(call); named != nil && view.In(named, knowledge.Par) {
		if known.Is(knowledge.Prints) || known.Role == knowledge.Launch {
			return loud
		}
		return ""
	} else if named != nil && p.view.Decl(named) == nil && !isQuiet(known) {
		return loud
	}
	callees, closed := p.oracle.Callees(call.Lparen)
	if !closed {
		return loud
	}
	for _, f := range callees {
		if (!p.canMark(f) || p.copied[call.Lparen]) && p.stopOf(f) != nil {
			return loud + ", which " + p.stopOf(f).Reason
		}
	}
	return ""
}

// isQuiet reports whether a function that is not in view has no effect but on a generator of random numbers.
func isQuiet(known knowledge.Func) bool {
	return known.IsAny(knowledge.NoEffects|knowledge.Advances|knowledge.Seedable) && !known.IsAny(knowledge.Reorders|knowledge.Fills)
}

// canMark reports whether a function leads to blocks, and can be made to complete them before whatever is not quiet in it.
func (p *Program) canMark(function ast.Node) bool {
	return p.leads[function] && p.view.File(function.Pos()).Source != nil && !p.jumps[function] && p.resultStop(function) == nil
}

// stopOf returns the first thing in a function that is not quiet.
func (p *Program) stopOf(function ast.Node) *Stop {
	if stop, known := p.noise[function]; known {
		return stop
	}
	p.noise[function] = &Stop{function.Pos(), "is recursive"}
	if body := view.BodyOf(function); body != nil {
		p.noise[function] = cmp.Or(p.stopIn(body), p.resultStop(function))
	}
	return p.noise[function]
}

// resultStop returns one for a function whose returns assign a variable that a block reads.
func (p *Program) resultStop(function ast.Node) *Stop {
	results := make(ir.Cells)
	if p.addResults(results, function); results.Meet(p.Lazy) != "" {
		return &Stop{function.Pos(), "sets " + results.Meet(p.Lazy) + ", which a block reads"}
	}
	return nil
}

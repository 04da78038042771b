// Package chain decides where a program may put its blocks off, so that the runtime can run several as one.
//
// Nothing may be able to tell. So a statement is either quiet, or completes the blocks first:
//
//	var chain rt.Chain
//	defer chain.End()
//	for step := range steps {
//		chain.Begin()
//		s.advance(dt)
//		if step%100 == 0 {
//			chain.Pause()
//			log.Print(step)
//		}
//	}
//
// A quiet statement computes, assigns what no block reads when it runs, and calls par and quiet
// functions. A function that runs blocks counts as quiet, since it gets the same treatment.
// Calls of par that need the results complete the blocks by themselves.
package chain

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/effects"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A Program is the functions of a view that lead to some blocks.
type Program struct {
	// Changing is what those functions, and all that they call, may assign in a loop.
	Changing ir.Cells
	// Lazy is what the blocks read when they run. The caller completes it before it asks for the Marks.
	Lazy ir.Cells

	view   *view.View
	oracle *effects.Oracle
	blocks map[*ast.CallExpr]bool
	copied map[token.Pos]bool // by their parentheses
	leads  map[ast.Node]bool  // to one of the blocks
	jumps  map[ast.Node]bool  // have a goto
	roots  []ast.Node         // have a loop that does
	looped map[*ast.CallExpr]bool
	noise  map[ast.Node]*Stop
}

// New finds the loops around some blocks. The copied calls run a copy of their function, which gets no marks.
func New(v *view.View, o *effects.Oracle, blocks map[*ast.CallExpr]bool, copied map[token.Pos]bool) *Program {
	p := &Program{
		Changing: make(ir.Cells), Lazy: make(ir.Cells), view: v, oracle: o, blocks: blocks, copied: copied,
		leads: make(map[ast.Node]bool), jumps: make(map[ast.Node]bool), looped: make(map[*ast.CallExpr]bool), noise: make(map[ast.Node]*Stop),
	}
	homes := make(map[token.Pos]ast.Node) // of the calls
	var functions []ast.Node
	for _, f := range v.Files {
		ast.Inspect(f.AST, func(n ast.Node) bool {
			if body := view.BodyOf(n); body != nil && !f.Model {
				functions = append(functions, n)
				eachCall(body, func(call *ast.CallExpr) { homes[call.Lparen] = n })
			}
			return true
		})
	}
	var lead func(function ast.Node)
	lead = func(function ast.Node) {
		if function != nil && !p.leads[function] {
			p.leads[function] = true
			for _, pos := range o.Callers(function) {
				lead(homes[pos])
			}
		}
	}
	for call := range blocks {
		lead(homes[call.Lparen])
	}
	for _, function := range slices.DeleteFunc(functions, func(f ast.Node) bool { return !p.leads[f] }) {
		loops := false
		inspect(view.BodyOf(function), func(n ast.Node) bool {
			if jump, ok := n.(*ast.BranchStmt); ok && jump.Tok == token.GOTO {
				p.jumps[function] = true
			}
			loops = loops || isLoop(n) && p.runsBlocks(n)
			return true
		})
		if loops {
			p.roots = append(p.roots, function)
		}
	}
	seen := make(map[ast.Node]bool)
	for _, function := range p.roots {
		p.noteChanges(function, false, seen)
	}
	return p
}

// IsLooped reports whether one of the blocks lies in a loop, or in a function that a loop calls.
func (p *Program) IsLooped(block *ast.CallExpr) bool { return p.looped[block] }

// noteChanges adds to Changing what a function may assign once a chain has begun, which it has if the function is called in one.
func (p *Program) noteChanges(function ast.Node, called bool, seen map[ast.Node]bool) {
	info, begun := p.infoAt(function), token.NoPos
	p.addResults(p.Changing, function)
	inspect(view.BodyOf(function), func(n ast.Node) bool {
		if !begun.IsValid() && isLoop(n) && p.runsBlocks(n) {
			begun = n.Pos()
		}
		if !called && !begun.IsValid() {
			return true
		}
		p.addWrites(p.Changing, info, n)
		if call, ok := n.(*ast.CallExpr); ok && p.blocks[call] {
			p.looped[call] = true
		} else if ok {
			p.eachCallee(call, func(callee ast.Node) {
				if !seen[callee] && view.BodyOf(callee) != nil {
					seen[callee] = true
					p.noteChanges(callee, true, seen)
				}
			})
		}
		return true
	})
}

// runsBlocks reports whether some code may get to one of the blocks.
func (p *Program) runsBlocks(code ast.Node) (found bool) {
	eachCall(code, func(call *ast.CallExpr) {
		found = found || p.blocks[call]
		p.eachCallee(call, func(f ast.Node) { found = found || p.leads[f] })
	})
	return found
}

func (p *Program) infoAt(n ast.Node) *types.Info { return p.view.File(n.Pos()).Info }

// eachCallee visits the functions that a call may run outside blocks.
func (p *Program) eachCallee(call *ast.CallExpr, visit func(ast.Node)) {
	if callees, _ := p.oracle.Callees(call.Lparen); callees != nil && p.knownOf(call).Role != knowledge.Block {
		for _, f := range callees {
			visit(f)
		}
	}
}

func (p *Program) knownOf(call *ast.CallExpr) knowledge.Func {
	return knowledge.Of(typeutil.Callee(p.infoAt(call), call))
}

func isLoop(n ast.Node) bool {
	switch n.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return true
	}
	return false
}

// inspect is ast.Inspect, without the function literals.
func inspect(code ast.Node, visit func(ast.Node) bool) {
	ast.Inspect(code, func(n ast.Node) bool {
		_, isLiteral := n.(*ast.FuncLit)
		return n != nil && !isLiteral && visit(n)
	})
}

func eachCall(code ast.Node, visit func(*ast.CallExpr)) {
	inspect(code, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			visit(call)
		}
		return true
	})
}

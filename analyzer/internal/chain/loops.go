package chain

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
)

// A Loop is one around some blocks, with what ends a chain in it or, if nothing does, after it.
type Loop struct {
	Pos   token.Pos
	Stops []Stop
}

// mostStops are listed for a loop.
const mostStops = 4

// Loops returns the innermost loop around each block that has one. WhyAlone says why another block cannot be put off.
func (p *Program) Loops(whyAlone func(block *ast.CallExpr) string) map[*ast.CallExpr]*Loop {
	s := &survey{Program: p, whyAlone: whyAlone, loops: make(map[*ast.CallExpr]*Loop)}
	for _, function := range p.roots {
		var loops [][]ast.Stmt // each with the statements after it
		var find func(list []ast.Stmt)
		find = func(list []ast.Stmt) {
			for k, stmt := range list {
				_, bodies := partsOf(unlabeled(stmt))
				if isLoop(unlabeled(stmt)) && p.runsBlocks(stmt) {
					loops = append(loops, list[k:])
				}
				for _, body := range bodies {
					find(body)
				}
			}
		}
		find(view.BodyOf(function).List)
		for _, from := range slices.Backward(loops) {
			s.loop, s.seen, s.within = &Loop{Pos: from[0].Pos()}, map[ast.Node]bool{function: true}, true
			if p.jumps[function] {
				s.stop(Stop{function.Pos(), "has a goto"})
			}
			s.stmt(from[0])
			s.within = false
			for k := 1; k < len(from) && s.loop.Stops == nil; k++ {
				s.stmt(from[k])
				s.loop.Stops = s.loop.Stops[:min(len(s.loop.Stops), 1)]
			}
		}
	}
	return s.loops
}

type survey struct {
	*Program
	whyAlone func(*ast.CallExpr) string
	loops    map[*ast.CallExpr]*Loop
	loop     *Loop
	within   bool // the loop, and not after it
	seen     map[ast.Node]bool
}

func (s *survey) stop(stop Stop) {
	if len(s.loop.Stops) < mostStops {
		s.loop.Stops = append(s.loop.Stops, stop)
	}
}

func (s *survey) stmt(stmt ast.Stmt) {
	stmt = unlabeled(stmt)
	header, bodies := partsOf(stmt)
	stop := s.stopInHeader(stmt, header)
	if stop != nil {
		s.stop(*stop)
	}
	for k := 0; k < len(header) && stop == nil; k++ {
		eachCall(header[k], s.call)
	}
	for _, inner := range slices.Concat(bodies...) {
		s.stmt(inner)
	}
}

func (s *survey) call(call *ast.CallExpr) {
	switch known := s.knownOf(call); {
	case s.blocks[call]:
		if s.loops[call] == nil && s.within {
			s.loops[call] = s.loop
		}
	case known.Role == knowledge.Block:
		s.stop(Stop{call.Pos(), "is a block that runs alone, since " + s.whyAlone(call)})
	case known.Role == knowledge.Collective, known.Role == knowledge.Create, known.Role == knowledge.Read:
		s.stop(Stop{call.Pos(), "calls " + types.ExprString(call.Fun)})
	}
	s.eachCallee(call, func(f ast.Node) {
		if !s.seen[f] && view.BodyOf(f) != nil {
			s.seen[f] = true
			s.stmt(view.BodyOf(f))
		}
	})
}

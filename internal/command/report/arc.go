package report

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"github.com/commopt/commopt/analyzer/plan"
)

// arcColours is how many the style sheet has.
const arcColours = 6

// A shownArc is a planned arc that may send, with what it cost.
type shownArc struct {
	*plan.Arc
	Colour          int
	Messages, Bytes int64
	Wait            nanoseconds // on the mean rank
	Caller          string      // if its block is compiled for each call
	Measured        bool        // its block ran compiled

	sources, sinks []spot
	entries        []spot   // the sources that are where the array enters a function
	turn           spot     // after which it is sent, or a scatter delivered
	after          extent   // the statement that ends there, if any
	caption        codeLine // of the turn
}

func (p *program) newArc(b *block, planned *plan.Arc) *shownArc {
	a := &shownArc{Arc: planned, sinks: p.spotsOf(planned.Sinks), turn: spot{b.Pos.Filename, b.Pos.Line - 1}}
	if b.Caller.IsValid() {
		a.Caller = p.position(b.Caller)
	}
	if a.Strategy != plan.Scatter {
		a.sources = p.spotsOf(a.Sources)
		a.entries = p.spotsOf(slices.DeleteFunc(slices.Clone(a.Sources), func(pos token.Position) bool {
			return p.files[pos.Filename] == nil || !p.files[pos.Filename].startsFunction(pos)
		}))
	}
	verb, when := "sends", "as the block starts"
	if a.Strategy == plan.Gather {
		verb = "requests"
	}
	switch home, f := p.files[b.Pos.Filename], p.files[a.Request.Filename]; {
	case a.Strategy == plan.Rounds:
		verb, when = "requests", "in rounds, as threads get here"
		a.turn = spot{a.sinks[0].file, a.sinks[0].line - 1}
	case a.Strategy == plan.Wavefront:
		when = "to the next rank, a strip at a time"
	case a.Strategy == plan.Scatter && home != nil:
		call, _ := home.callAt(b.Pos.Line)
		verb, when = "has delivered the updates of", "to their owners"
		a.turn.line, a.after = call.last, extent{call.last, call.last}
	case a.Request != b.Pos && f != nil:
		a.after, when = innermost[ast.Stmt](f, a.Request), "here"
		// A loop or a function around the block or a sink stands for the start of its body.
		inside := func(s spot) bool { return s.file == f.name && a.after.has(s.line) }
		if inside(spot{b.Pos.Filename, b.Pos.Line}) || slices.ContainsFunc(a.sinks, inside) {
			a.after = extent{a.Request.Line, a.Request.Line}
		}
		a.turn = spot{f.name, a.after.last}
	}
	a.caption = codeLine{{"", fmt.Sprintf("arc %d %s ", a.Tag, verb)}, {"name", a.Array}, {"", " " + when}}
	return a
}

func (p *program) spotsOf(positions []token.Position) (spots []spot) {
	for _, pos := range positions {
		if at := (spot{pos.Filename, pos.Line}); !slices.Contains(spots, at) {
			spots = append(spots, at)
		}
	}
	return spots
}

func (p *program) position(pos token.Position) string {
	return fmt.Sprintf("%s:%d", p.label(pos.Filename), pos.Line)
}

// cost is the label of the arc's turn.
func (a *shownArc) cost() string {
	switch {
	case !a.Measured:
		return "not used: the block ran batched"
	case a.Messages == 0:
		return "no messages"
	case a.Wait < 1:
		return fmt.Sprintf("%s · %s · no wait", plural(a.Messages, "message"), size(a.Bytes))
	}
	return fmt.Sprintf("%s · %s · waited %v", plural(a.Messages, "message"), size(a.Bytes), a.Wait)
}

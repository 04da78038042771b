package backend

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// The names of the optimizations of irregular reads that the runtime makes.
const Nearby, Direct = "nearby", "direct"

// ways returns the last arguments of a gather or a schedule.
func (b *builder) ways(t *ir.Transfer) (ways []*loop.Expr) {
	offer := func(name, text, otherwise string) {
		if slices.Contains(b.file.Disabled, name) {
			ways = append(ways, runtimeName(b.plan, otherwise))
		} else if !t.Array.Lists {
			b.file.note(b.plan, Note{Optimization: name, Pos: t.Sinks[0].Pos, Text: text})
		}
	}
	offer(Nearby, "reads the other ranks' shares in place, if all are on one host", "ByMessage")
	offer(Direct, "stages scattered reads only if that is faster when it runs", "Untried")
	if t.Budgeted && !slices.Contains(b.file.Disabled, Direct) {
		ways = append(ways, runtimeName(b.plan, "Indexed"))
		b.file.note(b.plan, Note{Optimization: Direct, Pos: t.Sinks[0].Pos, Text: "needs no inspector for new indices, where it reads in place"})
	}
	return ways
}

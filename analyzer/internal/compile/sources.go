package compile

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/slicing"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// findSources gives each arc the updates in this block that reach it.
func (c *compiler) findSources() {
	whole := c.tree.Slice(0, slicing.Written)
	phased := len(c.segments) > 1 || slices.ContainsFunc(c.segments, func(s *segment) bool { return s.phases || s.repeated })
	for _, arc := range c.result.Dependences {
		for _, sink := range arc.Sinks {
			a := sink.AsAccess()
			if !a.Op.IsRead() {
				arc.Sources, arc.Complete = append(arc.Sources, ir.AsWritten(sink.Pos)), true
				continue
			}
			for _, update := range c.result.Updates[arc.Array] {
				if s := c.tree.Holder[update]; whole.MayPrecede(s, c.tree.Holder[a]) && (phased || a.Seen) {
					arc.Sources = union(arc.Sources, []token.Position{ir.AsWritten(update.Pos)})
					arc.Complete = arc.Complete || c.overwrites(update)
				}
			}
		}
	}
}

// overwrites reports whether every thread sets its own element.
func (c *compiler) overwrites(update *ir.Access) bool {
	s := c.tree.Holder[update]
	return update.Op == ir.Set && update.Route == ir.Own && update.Region == nil && c.tree.Parent(s) == nil &&
		!slices.ContainsFunc(c.tree.All[:c.tree.Number(s)], ir.Is(ir.Return))
}

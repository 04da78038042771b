package compile

import (
	"slices"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// mostDirect is how many statements a loop may have and be written twice for this. An inspector adds little to a longer one.
const mostDirect = 64

// offerDirect lets the threads of a plain gather do without its inspector. That pays where they can
// read the array itself, on one rank or in shared memory, and their indices are new. The loop
// gets the same second copy as one whose inspector may give up.
func (c *compiler) offerDirect() {
	if c.off.Has(plan.Direct) {
		return
	}
	for _, s := range c.segments {
		for _, p := range s.parts {
			if reads := streamedReads(p.stmts); reads != nil && suitsDirect(p, reads) {
				for _, r := range p.requests {
					r.Budgeted = r.Budgeted || !r.Array.Lists && slices.Contains(reads, r.Sinks[0])
				}
			}
		}
	}
}

// suitsDirect is false where the second copy would cost something when there are messages. An inspector
// would take replies through a cursor, or threads would keep their indices while they work ahead.
func suitsDirect(p *part, reads []*ir.Expr) bool {
	statements := 0
	ir.Each(p.stmts, func(*ir.Stmt) { statements++ })
	first := slices.IndexFunc(p.stmts, func(s *ir.Stmt) bool { return s.Any(ir.Takes(ir.Streamed)) })
	return statements <= mostDirect && !ir.Any(p.stmts[:first], isWork) &&
		!slices.ContainsFunc(p.requests, func(r *request) bool { return r.level > 1 })
}

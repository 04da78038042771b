package backend

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/compiler/rim"
)

// Rims is the name of the optimization, which is part of the sweep.
const Rims = "rim"

// leaveRim takes the boundary conditions out of the first copy, and returns what its threads then need.
func (s *sweeper) leaveRim() (needs []*loop.Expr) {
	if slices.Contains(s.file.Disabled, Rims) {
		return nil
	}
	edges, tests := rim.Leave(&s.threads.Body)
	for _, pos := range tests {
		s.file.note(s.plan, Note{Optimization: Rims, Pos: pos, Text: "makes the test only on the rim"})
	}
	for _, e := range edges {
		if e.End == nil {
			needs = append(needs, s.call("From", loop.Handle, loop.Number(e.Later), loop.Number(e.N)))
			continue
		}
		end := loop.New(&loop.Opaque{Text: []string{"func() int { return ", " }"}, Closure: true}, loop.Handle, e.End)
		needs = append(needs, s.call("Before", loop.Handle, loop.Number(e.Later), loop.Number(e.N), end))
	}
	return needs
}

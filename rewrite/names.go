package rewrite

import (
	"go/token"
	"go/types"
	"maps"
	"strconv"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// names gives out the identifiers of one kernel.
type names struct {
	taken map[string]bool
	vars  map[*ir.Var]string
}

// newNames serves the user's variables first, so that they keep their names.
func newNames(k *ir.Kernel) *names {
	n := &names{taken: maps.Clone(k.Outside), vars: make(map[*ir.Var]string)}
	note := func(list []*ir.Stmt) {
		ir.Each(list, func(s *ir.Stmt) {
			for _, target := range s.Lhs {
				if target.Var != nil {
					n.of(target.Var)
				}
			}
		})
	}
	for _, v := range k.Index {
		n.of(v)
	}
	if k.Element != nil {
		n.of(k.Element)
	}
	for _, g := range k.Guards {
		if v := g.Arrays[0].Expr.Var; v != nil {
			n.of(v)
		}
	}
	ir.EachStep(k.Steps, func(s *ir.Step) {
		switch {
		case s.Kind == ir.Threads:
			note(s.Loop.Statements())
		case s.Kind == ir.Request && s.Transfer.Inspector != nil:
			note(s.Transfer.Inspector.Body)
		case s.Stmt != nil:
			note([]*ir.Stmt{{Lhs: s.Stmt.Lhs}})
		}
	})
	return n
}

func (n *names) of(v *ir.Var) string {
	if n.vars[v] == "" {
		n.vars[v] = n.fresh(v.Name)
	}
	return n.vars[v]
}

// fresh returns the first of some choices that is free, or else the first with a number.
func (n *names) fresh(choices ...string) string {
	for k := 0; ; k++ {
		name := choices[0] + strconv.Itoa(k-len(choices)+2)
		if k < len(choices) {
			name = choices[k]
		}
		if !n.taken[name] && !reserved(name) {
			n.taken[name] = true
			return name
		}
	}
}

// reserved holds for keywords, and for the predeclared names that would confuse a reader.
func reserved(name string) bool { return token.IsKeyword(name) || types.Universe.Lookup(name) != nil }

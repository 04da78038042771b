// Package finish has the last passes over the loop IR, which make plain Go read as if a person had written it.
package finish

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"unicode"

	"github.com/commopt/commopt/internal/compiler/loop"
)

// Inlined helpers have lost their scopes, so a variable gets a name that hides no other:
// the user's where that is free, and never one that the code needs from its surroundings.
type namer struct {
	visible map[string]bool
	users   map[string]bool // the names that the user's variables prefer
	labels  map[string]bool
}

// Name makes the names in a function unique. Outside has those of its surroundings.
func Name(f *loop.Func, outside map[string]bool) {
	n := &namer{visible: maps.Clone(outside), users: make(map[string]bool), labels: make(map[string]bool)}
	var inText []*loop.Var
	loop.Each(f.Body, func(s *loop.Stmt) {
		s.EachExpr(func(e *loop.Expr) {
			if v := e.Var(); v != nil && v.Source != nil {
				if n.users[v.Name] = true; v.InText && !slices.Contains(inText, v) {
					inText = append(inText, v)
				}
			}
		})
	})
	for _, v := range inText {
		n.declare(v)
	}
	n.function(f)
}

func (n *namer) function(f *loop.Func) {
	var declared []string
	for _, v := range f.Params {
		declared = append(declared, n.declare(v))
	}
	n.forget(append(declared, n.list(f.Body)...))
}

func (n *namer) forget(names []string) {
	for _, name := range names {
		delete(n.visible, name)
	}
}

// list returns the names that its statements leave in scope.
func (n *namer) list(list []*loop.Stmt) (declared []string) {
	for _, s := range list {
		if s.Label != nil && s.Kind != loop.Break && s.Kind != loop.Continue {
			s.Label.Name = FirstFree([]string{s.Label.Name}, func(name string) bool { return !n.labels[name] })
			n.labels[s.Label.Name] = true
		}
		for _, f := range s.Funcs() {
			n.function(f)
		}
		own := n.list(s.Head)
		for _, target := range s.Lhs {
			if v := target.Var(); v != nil && s.Defines() {
				own = append(own, n.declare(v))
			}
		}
		n.forget(n.list(s.Body))
		n.forget(n.list(s.Else))
		if s.Kind == loop.For || s.Kind == loop.Range {
			n.forget(own)
		} else {
			declared = append(declared, own...)
		}
	}
	return declared
}

func (n *namer) declare(v *loop.Var) string {
	v.Name = FirstFree(append([]string{v.Name}, v.Synonyms...), func(name string) bool {
		return !n.visible[name] && (!n.users[name] || v.Source != nil && name == v.Name)
	})
	n.visible[v.Name] = true
	return v.Name
}

// FirstFree returns the first of some choices that is free, or else the first with a number.
func FirstFree(choices []string, free func(string) bool) string {
	stem := choices[0]
	if unicode.IsDigit(rune(stem[len(stem)-1])) {
		stem += "_"
	}
	for k := 0; ; k++ {
		name := stem + strconv.Itoa(k-len(choices)+2)
		if k < len(choices) {
			name = choices[k]
		}
		if free(name) && !IsReserved(name) {
			return name
		}
	}
}

// IsReserved holds for keywords, and for the predeclared names that would confuse a reader.
func IsReserved(name string) bool { return token.IsKeyword(name) || types.Universe.Lookup(name) != nil }

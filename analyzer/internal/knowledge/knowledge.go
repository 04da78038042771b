// Package knowledge is the table of what functions do whose code the analyzer
// does not read: those of par, comm, parfile and checkpoint (runtime.go), and those
// of the standard library (standard.go).
//
// A row states facts about some functions of one package:
//
//	{"After Tick", Func{Differs: Clock}},
//
// What follows from them is for each evaluator to say, since they have to err in
// different directions. From this row the planner concludes that ranks may not
// agree on a number that depends on such a channel, and the check divergent that
// no collective call may depend on it. A fact that a row lacks is unknown, not false.
//
// A row's names are separated by spaces, and a method is written Type.Method.
// Braces list alternatives, as in Array{,2,3}.Get, and * stands for any text
// without a dot. The first row that matches counts. Every export of the runtime's
// packages is named in full, so a test fails until a new one has its row.
package knowledge

import (
	"go/types"
	"path"
	"slices"
	"strings"
)

// A row says the same of all the functions that it names.
type row struct {
	names string
	Func
}

// A section is the rows of one package.
type section struct {
	all  Facts // hold for the whole package, whether or not a row matches
	rows []row
	rest Func // of the functions that no row matches
}

// An entry is one name of a row, with its braces expanded.
type entry struct {
	pattern string
	Func
}

// An index finds the row for a name.
type index struct {
	section
	named    map[string]Func
	patterns []entry
}

var (
	indexes = indexAll(runtimeTable, standardTable)
	guesses = newIndex(section{rows: conventions})
)

func indexAll(tables ...map[string]section) map[string]*index {
	all := make(map[string]*index)
	for _, table := range tables {
		for pkg, s := range table {
			all[pkg] = newIndex(s)
		}
	}
	return all
}

func newIndex(s section) *index {
	x := &index{section: s, named: make(map[string]Func)}
	for _, e := range entriesOf(s.rows) {
		if strings.Contains(e.pattern, "*") {
			x.patterns = append(x.patterns, e)
		} else {
			x.named[e.pattern] = e.Func
		}
	}
	return x
}

func entriesOf(rows []row) (all []entry) {
	for _, r := range rows {
		for names := range strings.FieldsSeq(r.names) {
			for _, pattern := range expand(names) {
				all = append(all, entry{pattern, r.Func})
			}
		}
	}
	return all
}

// expand turns For{,2} into For and For2.
func expand(names string) (all []string) {
	before, rest, found := strings.Cut(names, "{")
	if !found {
		return []string{names}
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		all = append(all, expand(before+choice+after)...)
	}
	return all
}

func (e entry) matches(member string) bool {
	matched, _ := path.Match(e.pattern, member)
	return matched && strings.Contains(e.pattern, ".") == strings.Contains(member, ".")
}

func (x *index) find(member string) Func {
	f, found := x.named[member]
	if !found {
		f = x.rest
		if k := slices.IndexFunc(x.patterns, func(e entry) bool { return e.matches(member) }); k >= 0 {
			f = x.patterns[k].Func
		}
	}
	f.Facts |= x.all
	return f
}

// Lookup returns what is known of a member of a package, such as "Sort" or "Buffer.Write".
func Lookup(pkg, member string) Func {
	if x := indexes[pkg]; x != nil {
		return x.find(member)
	}
	return Func{}
}

// Of returns what is known of an object, which may be nil. Of a type or a variable, that is what holds for its whole package.
func Of(obj types.Object) Func {
	fn, isFunc := obj.(*types.Func)
	if obj == nil || isFunc && fn == nil || obj.Pkg() == nil {
		return Func{}
	}
	switch x := indexes[obj.Pkg().Path()]; {
	case x == nil:
		return Func{}
	case isFunc:
		return x.find(memberName(fn))
	default:
		return Func{Facts: x.all}
	}
}

func memberName(fn *types.Func) string {
	receiver := fn.Signature().Recv()
	if receiver == nil {
		return fn.Name()
	}
	t := types.Unalias(receiver.Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	if named, ok := t.(*types.Named); ok {
		return named.Obj().Name() + "." + fn.Name()
	}
	return "." + fn.Name()
}

// Guess returns what Go's conventions suggest of any function or method with this name.
func Guess(name string) Func { return guesses.find(name) }

// Package randprog writes random par programs that keep the rules of the
// language, and aim at the places where an optimizer goes wrong.
//
// A program is a tree of parts: declarations, statements and expressions. Each
// part draws from a random stream of its own, seeded by its place in the tree.
// So a part can be left out while the rest stays much as it was, and every
// program that shrinking reaches is again one that keeps the rules.
//
// Integers carry the span of values that they can take, which is how an index
// is kept in range, or let out of it on purpose.
//
// The programs use every call of par, on all layouts, with aliased arrays and ranks that own
// nothing. They vary what an optimizer has to see through: guarded, wrapped, hashed and chained
// indices; jumps, defers and Syncs that threads do not agree on; state that lives across a wait;
// closures, generics and interfaces in two packages; names that shadow generated ones; arithmetic
// for vectors, with NaN and -0; and time loops whose blocks form chains.
package randprog

import (
	"fmt"
	"go/format"
	"regexp"
	"strings"
)

// Module is the module that programs are built in. Its path lets them import
// this module's internal packages.
const Module = "github.com/commopt/commopt/random"

// A Program is a function Name(*par.World, *kit.Trace) in package main, with
// helpers there and in package lib. All its names start with Name, so that many
// programs can be built together.
type Program struct {
	Name  string
	Files map[string][]byte // by name within Module
	Parts []Part            // those that were not left out, outermost first
}

// A Part is a piece of a program that it can do without.
type Part struct {
	ID   uint64
	Size int // the number of parts that it holds, itself included
}

// Generate returns the program for a seed, less the parts to omit. The name has
// to start with a capital letter.
func Generate(name string, seed uint64, omit map[uint64]bool) Program {
	g := &generator{name: name, omit: omit, stream: newStream(seed)}
	g.program()
	p := Program{Name: name, Parts: g.parts, Files: map[string][]byte{name + ".go": source("main", g.main.String())}}
	if g.lib.Len() > 0 {
		p.Files["lib/"+name+".go"] = source("lib", g.lib.String())
	}
	return p
}

type generator struct {
	*stream
	name      string
	omit      map[uint64]bool
	parts     []Part
	names     int
	main, lib strings.Builder
}

// part runs write with a stream of its own, unless the part is to be left out.
func (g *generator) part(write func()) {
	outer := g.stream
	inner := outer.child()
	if g.omit[inner.id] {
		return
	}
	at := len(g.parts)
	g.parts = append(g.parts, Part{ID: inner.id})
	g.stream = inner
	write()
	g.stream = outer
	g.parts[at].Size = len(g.parts) - at
}

// fresh returns a name that the program has not used.
func (g *generator) fresh(stem string) string {
	g.names++
	return fmt.Sprint(stem, g.names)
}

var imports = []struct {
	path string
	use  *regexp.Regexp
}{
	{"math", regexp.MustCompile(`\bmath\.`)},
	{"slices", regexp.MustCompile(`\bslices\.`)},
	{"sort", regexp.MustCompile(`\bsort\.`)},
	{"github.com/commopt/commopt/internal/testtools/randprog/kit", regexp.MustCompile(`\bkit\.`)},
	{Module + "/lib", regexp.MustCompile(`\blib\.`)},
	{"github.com/commopt/commopt/runtime/par", regexp.MustCompile(`\bpar\.`)},
}

func source(pkg, declarations string) []byte {
	var used strings.Builder
	for _, imp := range imports {
		if imp.use.MatchString(declarations) {
			fmt.Fprintf(&used, "%q\n", imp.path)
		}
	}
	text := fmt.Appendf(nil, "package %s\n\nimport (\n%s)\n\n%s", pkg, &used, declarations)
	formatted, err := format.Source(text)
	if err != nil {
		panic(fmt.Sprintf("randprog wrote bad syntax: %v\n%s", err, text))
	}
	return formatted
}

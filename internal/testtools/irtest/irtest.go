// Package irtest runs the compiler on a few lines of Go, in the test's own process.
// It runs no go command and builds nothing, so a case takes milliseconds.
//
// A case is a txtar archive. Its Go files are the program, and each other section
// is an output that the test has to reproduce:
//
//	A neighbour's element is pushed by its owner.
//	disable: hoist
//	-- p.go --
//	package p
//	...
//	-- kernel --
//	...
//
// Files at the top are the package example.com/p, and those in a folder lib are
// example.com/p/lib. They may import the runtime and the standard library. To add a
// case, write it with empty outputs, run the test with -update, and read what it wrote.
package irtest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "rewrite the outputs in the golden files")

// Golden runs a subtest for each archive that matches a pattern. It calls output for
// each section that is not Go source, with a program that nothing else has seen.
func Golden(t *testing.T, pattern string, output func(t *testing.T, p *Program, section string) string) {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if len(files) == 0 {
		t.Fatalf("no files match %s (%v)", pattern, err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) { runCase(t, file, output) })
	}
}

func runCase(t *testing.T, file string, output func(*testing.T, *Program, string) string) {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	outputs := 0
	for k, section := range archive.Files {
		if isSource(section) {
			continue
		}
		outputs++
		got := output(t, Load(t, archive), section.Name)
		if *update {
			archive.Files[k].Data = []byte(got)
		} else if got != string(section.Data) {
			t.Errorf("%s, %s (-update rewrites it):\ngot:\n%s\nwant:\n%s", file, section.Name, got, section.Data)
		}
	}
	if outputs == 0 {
		t.Fatalf("%s has no section for an output", file)
	}
	if *update {
		if err := os.WriteFile(file, txtar.Format(archive), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func isSource(f txtar.File) bool { return strings.HasSuffix(f.Name, ".go") }

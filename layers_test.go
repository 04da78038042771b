package commopt

import (
	"bytes"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/commopt/commopt/internal/command/release"
)

// A layer is a folder with all below it, and the layers that it may import.
type layer struct{ folder, imports string }

// layers has the lowest first. A layer may name only those before it, so imports run one way.
var layers = []layer{
	{"internal/atomicfile", ""},

	// What a program links.
	{"internal/job", "internal/atomicfile"},
	{"runtime", "internal/atomicfile internal/job"},
	{"examples", "runtime"},

	// The optimizer, which knows the runtime only by its import paths.
	{"internal/compiler", ""},
	{"analyzer", "internal/compiler"},
	{"rewrite", "internal/compiler analyzer"},

	// The tool.
	{"internal/command", "internal/atomicfile internal/job internal/compiler analyzer rewrite"},
	{"internal/command/starter/template", "runtime"}, // the program that init writes
	{".", "internal/command"},
	{"cmd", "internal/atomicfile internal/job analyzer rewrite internal/command ."},

	// Beside these two, only _test.go files may import the test tools.
	{"internal/testtools", "internal/job runtime internal/compiler analyzer internal/command"},
	{"bench", "internal/job runtime examples internal/command internal/testtools"},
}

// layerOf returns the index of the innermost layer that holds a folder, or -1.
func layerOf(folder string) int {
	for ; ; folder = path.Dir(folder) {
		i := slices.IndexFunc(layers, func(l layer) bool { return l.folder == folder })
		if i >= 0 || !strings.Contains(folder, "/") {
			return i
		}
	}
}

func TestImportsRunOneWay(t *testing.T) {
	for i, l := range layers {
		for lower := range strings.FieldsSeq(l.imports) {
			if j := layerOf(lower); j < 0 || j >= i {
				t.Errorf("the layer %s names %s, which is not before it", l.folder, lower)
			}
		}
	}
	for _, f := range sources(t) {
		from := layerOf(f.folder)
		if from < 0 {
			t.Errorf("%s is in no layer", f.name)
			continue
		}
		allowed := append(strings.Fields(layers[from].imports), layers[from].folder)
		for _, imported := range f.imports {
			if !within(imported, release.Module) {
				continue
			}
			folder := path.Join(".", strings.TrimPrefix(imported, release.Module))
			if to := layerOf(folder); to < 0 || !slices.Contains(allowed, layers[to].folder) {
				t.Errorf("%s imports %s, but may import only from %s", f.name, folder, allowed)
			}
		}
	}
}

func TestOnlyMPINeedsCgo(t *testing.T) {
	for _, f := range sources(t) {
		if slices.Contains(f.imports, "C") && f.folder != "runtime/internal/transport/mpi" {
			t.Errorf("%s uses cgo", f.name)
		}
	}
}

// These take events and return actions, so that a test can choose every order.
func TestStateMachinesHaveNoLockClockOrIO(t *testing.T) {
	for _, f := range sources(t) {
		if !within(f.folder, "runtime/internal/match", "runtime/internal/protocol") {
			continue
		}
		for _, imported := range f.imports {
			if within(imported, "sync", "time", "os", "net") {
				t.Errorf("%s imports %s", f.name, imported)
			}
		}
	}
}

func within(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}

// A source is a Go file that is not a test, for whichever platform and tags.
type source struct {
	name, folder string
	imports      []string
	lines        int
}

func sources(t *testing.T) []source {
	t.Helper()
	all, err := readSources()
	if err != nil || len(all) == 0 {
		t.Fatalf("read %d files: %v", len(all), err)
	}
	return all
}

var readSources = sync.OnceValues(func() (all []source, _ error) {
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (name == "bin" || entry.Name() == "testdata" || strings.ContainsAny(entry.Name()[:1], "._")):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		f, err := readSource(name)
		all = append(all, f)
		return err
	})
	return all, err
})

func readSource(name string) (source, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return source{}, err
	}
	tree, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
	if err != nil {
		return source{}, err
	}
	f := source{name: name, folder: path.Dir(name), lines: bytes.Count(text, []byte("\n"))}
	for _, spec := range tree.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		f.imports = append(f.imports, imported)
	}
	return f, nil
}

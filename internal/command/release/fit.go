package release

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Source has the runtime that the tool was built with. Importing the module's top package sets it.
var Source fs.FS

// The tool has to know every call of the language, or it would take an update
// for something harmless. A name there never changes its meaning, so names tell
// whether the two fit, also between checkouts, which have no versions to compare.
const language = "runtime/par"

// What generated code calls changes freely, so it has to be the tool's own.
var generatedCodeCalls = []string{"runtime/rt", "runtime/internal/vector"}

// A Runtime is the copy of the module that a program is built with.
type Runtime struct {
	Origin
	root string
}

// RuntimeAt describes the runtime whose package par is in dir.
func RuntimeAt(dir string, m *packages.Module) Runtime {
	r := Runtime{root: filepath.Join(dir, "..", "..")}
	if m != nil {
		m = cmp.Or(m.Replace, m)
		if r.Version = m.Version; m.Version == "" {
			r.Dir = r.root
		}
	}
	return r
}

// Fits returns an error that says what to do, if the tool cannot compile for r.
func (r Runtime) Fits() error {
	if Source == nil {
		return nil // not the tool, but a test or benchmark beside its runtime
	}
	return r.fits(Tool(), Source)
}

func (r Runtime) fits(tool Origin, source fs.FS) error {
	both := fmt.Sprintf("the tool and the runtime do not fit\n  tool     %v\n  runtime  %v\n", tool, r.Origin)
	either := fmt.Sprintf("Take the tool's runtime: %s\nOr install the runtime's tool: %s", tool.require(), r.Install())
	for _, dir := range append([]string{language}, generatedCodeCalls...) {
		ours, err := readPackage(source, dir)
		if err != nil {
			return err
		}
		theirs, err := readPackage(os.DirFS(r.root), dir)
		if err != nil {
			return err
		}
		// A vendor folder has only what is imported.
		if len(theirs) == 0 || maps.EqualFunc(ours, theirs, bytes.Equal) {
			continue
		}
		if dir != language {
			return fmt.Errorf("%sTheir copies of %s differ, and generated code needs the tool's.\n%s", both, dir, either)
		}
		known, present := exported(dir, ours), exported(dir, theirs)
		if present == nil {
			return nil // the compiler will say what is wrong with it
		}
		if unknown := without(present, known); len(unknown) > 0 {
			return fmt.Errorf("%sThe runtime is newer: the tool does not know %s.\nInstall the runtime's tool: %s", both, some(unknown), r.Install())
		}
		if lacking := without(known, present); len(lacking) > 0 {
			return fmt.Errorf("%sThe runtime is older: it lacks %s.\n%s", both, some(lacking), either)
		}
	}
	return nil
}

// Install returns the command that installs the tool from o.
func (o Origin) Install() string {
	if o.Dir != "" {
		return "go install -C " + o.Dir + " ./cmd/commopt"
	}
	return "go install " + Module + "/cmd/commopt@" + cmp.Or(o.Version, "latest")
}

func (o Origin) require() string {
	return "commopt init -runtime " + cmp.Or(o.Dir, o.Version, "VERSION|FOLDER")
}

func without(names, others map[string]bool) (rest []string) {
	for name := range names {
		if !others[name] {
			rest = append(rest, name)
		}
	}
	return rest
}

func some(names []string) string {
	const shown = 3
	if slices.Sort(names); len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// readPackage takes the files for all platforms, without tests.
func readPackage(root fs.FS, dir string) (map[string][]byte, error) {
	names, err := fs.Glob(root, dir+"/[^._]*.go")
	files := map[string][]byte{}
	for _, name := range names {
		if err == nil && !strings.HasSuffix(name, "_test.go") {
			files[name], err = fs.ReadFile(root, name)
			files[name] = bytes.ReplaceAll(files[name], []byte("\r\n"), []byte("\n")) // as git may check it out
		}
	}
	return files, err
}

// exported returns names such as par.For and par.Array.Get, or nil if a file does not parse.
func exported(dir string, files map[string][]byte) map[string]bool {
	names := map[string]bool{}
	add := func(parts ...string) {
		if !slices.ContainsFunc(parts, func(part string) bool { return !token.IsExported(part) }) {
			names[path.Base(dir)+"."+strings.Join(parts, ".")] = true
		}
	}
	for name, text := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			return nil
		}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.File, *ast.GenDecl:
				return true
			case *ast.TypeSpec:
				add(n.Name.Name)
			case *ast.ValueSpec:
				for _, id := range n.Names {
					add(id.Name)
				}
			case *ast.FuncDecl:
				if n.Recv == nil || len(n.Recv.List) == 0 {
					add(n.Name.Name)
				} else {
					add(firstName(n.Recv.List[0].Type), n.Name.Name)
				}
			}
			return false
		})
	}
	return names
}

func firstName(receiver ast.Expr) string {
	for n := range ast.Preorder(receiver) {
		if id, ok := n.(*ast.Ident); ok {
			return id.Name
		}
	}
	return ""
}

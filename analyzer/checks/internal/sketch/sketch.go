// Package sketch reduces Go functions to a small tree that needs no types, and
// passes the trees from package to package as facts. So a check follows a call
// into another package exactly as it follows one at home, under any driver.
//
// The standard library is never sketched, nor is a dependency that has nothing
// to do with par.
package sketch

import (
	"bytes"
	"encoding/gob"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/finding"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// Analyzer reports nothing. Its result is a *Program, which is nil for a package
// that uses neither par nor comm, directly or through its imports.
var Analyzer = &analysis.Analyzer{
	Name:       "parsketch",
	Doc:        "outline the functions that par programs may call",
	FactTypes:  []analysis.Fact{new(fact)},
	ResultType: reflect.TypeFor[*Program](),
	Run:        run,
}

// A Program is one package, and the code in other packages that it may reach.
type Program struct {
	Funcs []*Func // the package's own
	Init  *Func   // gives the package's variables their first values

	byName  map[string]*Func
	encoded map[string][]byte // by import path; nil once decoded
}

// Func returns a function, or nil if it is not in view. A name is an import
// path, a space, and then "F" or "T.M".
func (p *Program) Func(name string) *Func {
	path, _ := Split(name)
	if data := p.encoded[path]; data != nil {
		p.encoded[path] = nil
		var funcs []*Func
		if gob.NewDecoder(bytes.NewReader(data)).Decode(&funcs) == nil {
			p.add(funcs)
		}
	}
	return p.byName[name]
}

func (p *Program) add(funcs []*Func) {
	for _, f := range funcs {
		p.byName[f.Name] = f
	}
}

// Sketched reports whether the package with this import path is in view.
func (p *Program) Sketched(path string) bool {
	_, ok := p.encoded[path]
	return ok
}

// Split takes a name apart.
func Split(name string) (path, member string) {
	path, member, _ = strings.Cut(name, " ")
	return path, member
}

// Name returns the name of a function, a method, or a package-level type or variable.
func Name(object types.Object) string {
	if object.Pkg() == nil {
		return " " + object.Name()
	}
	if f, ok := object.(*types.Func); ok && f.Signature().Recv() != nil {
		receiver := types.Unalias(f.Signature().Recv().Type())
		if pointer, ok := receiver.(*types.Pointer); ok {
			receiver = types.Unalias(pointer.Elem())
		}
		if named, ok := receiver.(*types.Named); ok {
			return Name(named.Obj()) + "." + f.Name()
		}
	}
	return object.Pkg().Path() + " " + object.Name()
}

// A fact holds a package's sketches, and those of its dependencies, since a
// driver need only deliver the facts of direct imports.
type fact struct {
	UsesPar  bool
	Packages []encoded
}

type encoded struct {
	Path  string
	Funcs []byte
}

func (*fact) AFact()         {}
func (*fact) String() string { return "sketches" }

// How many bytes of its dependencies' sketches a package passes on. They keep
// facts from growing with the square of a module's size.
const (
	carriedWithPar    = 4 << 20
	carriedWithoutPar = 128 << 10
)

func run(pass *analysis.Pass) (result any, err error) {
	defer finding.Recover(&err)
	var program *Program
	path := pass.Pkg.Path()
	if inRuntime(path) {
		return program, nil
	}
	imported := importedFacts(pass)
	importable := pass.Pkg.Name() != "main"
	if !imported.UsesPar && (!importable || !inUsersModule(path, pass.Module)) {
		return program, nil
	}
	funcs, init := lowerPackage(pass)
	if importable {
		if err := export(pass, funcs, imported); err != nil {
			return nil, err
		}
	}
	if imported.UsesPar {
		program = &Program{Funcs: funcs, Init: init, byName: map[string]*Func{}, encoded: map[string][]byte{path: nil}}
		program.add(funcs)
		for _, p := range imported.Packages {
			program.encoded[p.Path] = p.Funcs
		}
	}
	return program, nil
}

// MayExport reports, without its source, whether a package may export sketches.
func MayExport(path string, module *analysis.Module, imports []string, importsFacts bool) bool {
	return !inRuntime(path) && (importsFacts || slices.ContainsFunc(imports, isParOrComm) || inUsersModule(path, module))
}

// The runtime is not sketched, since its calls are known by name.
func inRuntime(path string) bool {
	return strings.HasPrefix(path, knowledge.RuntimePath) && !strings.HasSuffix(path, "_test")
}

func isParOrComm(path string) bool { return path == knowledge.Par || path == knowledge.Comm }

// inUsersModule goes by the import path under a driver that does not name the module.
func inUsersModule(path string, m *analysis.Module) bool {
	if m != nil && m.Path != "" {
		local := m.Version == "" || m.Replace != nil && m.Replace.Version == ""
		return local && m.Path != "std" && m.Path != "cmd"
	}
	first, _, _ := strings.Cut(path, "/")
	return strings.Contains(first, ".")
}

// importedFacts merges the facts of the direct imports, whose own sketches come first.
func importedFacts(pass *analysis.Pass) (all fact) {
	direct, indirect := map[string][]byte{}, map[string][]byte{}
	for _, dep := range pass.Pkg.Imports() {
		var f fact
		pass.ImportPackageFact(dep, &f)
		all.UsesPar = all.UsesPar || f.UsesPar || isParOrComm(dep.Path())
		for _, p := range f.Packages {
			if p.Path == dep.Path() {
				direct[p.Path] = p.Funcs
			} else {
				indirect[p.Path] = p.Funcs
			}
		}
	}
	maps.DeleteFunc(indirect, func(path string, _ []byte) bool { return direct[path] != nil })
	for _, group := range []map[string][]byte{direct, indirect} {
		for _, path := range slices.Sorted(maps.Keys(group)) {
			all.Packages = append(all.Packages, encoded{path, group[path]})
		}
	}
	return all
}

func export(pass *analysis.Pass, funcs []*Func, imported fact) error {
	var own bytes.Buffer
	if err := gob.NewEncoder(&own).Encode(funcs); err != nil {
		return err
	}
	exported := &fact{UsesPar: imported.UsesPar, Packages: []encoded{{pass.Pkg.Path(), own.Bytes()}}}
	room := carriedWithoutPar
	if imported.UsesPar {
		room = carriedWithPar
	}
	for _, p := range imported.Packages {
		if len(p.Funcs) <= room {
			room -= len(p.Funcs)
			exported.Packages = append(exported.Packages, p)
		}
	}
	pass.ExportPackageFact(exported)
	return nil
}

// Package scope says how code at one place in a file can name things that were
// written elsewhere: by their own names where those are visible, through an
// import that it adds, or through a bridge in the package that has them.
package scope

import (
	"fmt"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// Edits collects the changes to each file.
type Edits map[*view.File]*ir.Edits

// Of returns the changes to one file.
func (e Edits) Of(f *view.File) *ir.Edits {
	if e[f] == nil {
		e[f] = &ir.Edits{Support: ir.Support{Imports: make(map[string]string), Bridges: make(map[string][]ir.Bridge), Labels: make(map[int]ir.NameTag)}}
	}
	return e[f]
}

// A Scope is one place in a file.
type Scope struct {
	File *view.File
	// Used holds the names that it has handed out, which must not be shadowed.
	Used map[string]bool
	// TypeDecls declares the local types of the code that is moved here.
	TypeDecls []string

	view       *view.View
	edits      Edits
	pos        token.Pos
	inner      *types.Scope
	locals     map[string]bool
	localTypes map[token.Pos]string
	serves     string // in a bridge, the name of the one that a block uses
}

// At returns the scope at pos.
func At(v *view.View, edits Edits, pos token.Pos) *Scope {
	f := v.File(pos)
	return &Scope{File: f, Used: make(map[string]bool), view: v, edits: edits, pos: pos, inner: f.ScopeAt(pos), locals: make(map[string]bool), localTypes: make(map[token.Pos]string)}
}

func (s *Scope) lookup(name string) types.Object {
	_, obj := s.inner.LookupParent(name, s.pos)
	return obj
}

// Sees reports whether obj's name means obj here, and reserves it if so.
func (s *Scope) Sees(obj types.Object) bool {
	found := s.lookup(obj.Name())
	if found == nil || found != obj && (found.Pos() != obj.Pos() || !obj.Pos().IsValid()) {
		return false
	}
	s.Used[obj.Name()] = true
	return true
}

// Hidden returns the predeclared names that mean something else here.
func (s *Scope) Hidden() map[string]bool {
	hidden := make(map[string]bool)
	for _, name := range types.Universe.Names() {
		hidden[name] = s.lookup(name) != types.Universe.Lookup(name)
	}
	return hidden
}

// BoolName returns how to write true or false, even where that name is shadowed.
func (s *Scope) BoolName(b bool) string {
	switch name := strconv.FormatBool(b); {
	case s.Sees(types.Universe.Lookup(name)):
		return name
	case b:
		return "(0 == 0)"
	}
	return "(0 != 0)"
}

// Local returns a name for a variable of a function that is copied here. It
// hides nothing that the copy may need.
func (s *Scope) Local(name string) string {
	imports := s.edits.Of(s.File).Imports
	name = s.fresh(name, func(name string) bool { return imports[name] == "" })
	s.locals[name] = true
	delete(s.Used, name)
	return name
}

// Foreign reports whether obj is an unexported part of another package.
func (s *Scope) Foreign(obj types.Object) bool {
	return !obj.Exported() && obj.Pkg() != nil && obj.Pkg().Path() != s.File.Types.Path()
}

// Qualifier returns what to put before a name of package p, dot included.
func (s *Scope) Qualifier(p *types.Package) (string, bool) {
	if p.Path() == s.File.Types.Path() {
		return "", true
	}
	if !s.mayImport(p) {
		return "", false
	}
	return s.Import(p.Path(), p.Name()) + ".", true
}

// mayImport holds for dependencies only, since another import could make a cycle.
func (s *Scope) mayImport(p *types.Package) bool {
	if k := strings.LastIndex("/"+p.Path()+"/", "/internal/"); k >= 0 {
		if k == 0 || !strings.HasPrefix(strings.TrimSuffix(s.File.Types.Path(), "_test")+"/", p.Path()[:k]) {
			return false
		}
	}
	return view.Imports(s.File.Types, p.Path())
}

// Import returns the name of a package here, and imports it if need be.
func (s *Scope) Import(path, name string) string {
	for _, spec := range s.File.AST.Imports {
		if p := s.File.Info.PkgNameOf(spec); p != nil && p.Imported().Path() == path && s.Sees(p) {
			return p.Name()
		}
	}
	added := s.edits.Of(s.File).Imports
	name = s.fresh(name, func(name string) bool { return added[name] == "" || added[name] == path })
	added[name] = path
	return name
}

func (s *Scope) fresh(base string, allowed func(string) bool) string {
	for n := 1; ; n++ {
		name := base
		if n > 1 {
			name += strconv.Itoa(n)
		}
		if s.lookup(name) == nil && allowed(name) && !s.locals[name] && !s.declaredInPackage(s.File, name) {
			s.Used[name] = true
			return name
		}
	}
}

func (s *Scope) declaredInPackage(f *view.File, name string) bool {
	for _, p := range s.view.Packages {
		if p.Types.Path() == f.Types.Path() && p.Types.Scope().Lookup(name) != nil {
			return true
		}
	}
	return false
}

// Direct returns obj's own name, qualified if need be.
func (s *Scope) Direct(obj types.Object) (string, bool) {
	if obj.Pkg() == nil || obj.Pkg().Path() == s.File.Types.Path() {
		return obj.Name(), s.Sees(obj)
	}
	if !obj.Exported() || !isGlobal(obj) {
		return "", false
	}
	qualifier, ok := s.Qualifier(obj.Pkg())
	return qualifier + obj.Name(), ok
}

func isGlobal(obj types.Object) bool { return obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() }

// DeclareType gives a type declared in moved code a declaration of its own.
func (s *Scope) DeclareType(obj *types.TypeName) bool {
	if s.localTypes[obj.Pos()] != "" || obj.IsAlias() {
		return true
	}
	imports := s.edits.Of(s.File).Imports
	name := s.fresh(obj.Name(), func(name string) bool { return !s.Used[name] && imports[name] == "" })
	s.localTypes[obj.Pos()] = name
	underlying, ok := s.Type(obj.Type().Underlying())
	s.TypeDecls = append(s.TypeDecls, fmt.Sprintf("type %s %s", name, underlying))
	return ok && obj.Type().(*types.Named).TypeParams().Len() == 0
}

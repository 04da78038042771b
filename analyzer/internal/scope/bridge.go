package scope

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A bridge's name is this, then the names of what it stands for, each after an
// underscore. That is outside Go's naming style, so it takes no name of the user's.
const bridgePrefix = "Commopt"

// bridge declares something in f that stands for what. declare returns its source,
// in which the writer names things for f.
//
// That may take further bridges. The rewriter keeps only those that a block names, so
// they are filed under the name of the first, and their own names extend it.
func (s *Scope) bridge(f *view.File, pos token.Pos, what string, parts []string, declare func(w *typeWriter, name string) string) (string, bool) {
	if f == nil || f.Source == nil || f.Model || f.IsTest() && !s.File.IsTest() {
		return "", false
	}
	name := cmp.Or(s.serves, bridgePrefix) + "_" + strings.Join(parts, "_")
	there := At(s.view, s.edits, f.AST.Name.Pos())
	there.serves = cmp.Or(s.serves, name)
	w := &typeWriter{scope: there, ok: true}
	comment := fmt.Sprintf("// %s gives compiled blocks access to %s.\n", name, what)
	made := ir.Bridge{Comment: comment, Source: declare(w, name), Pos: s.view.Fset.Position(pos)}
	if bridges := s.edits.Of(f).Bridges; w.ok && !slices.ContainsFunc(bridges[there.serves], func(b ir.Bridge) bool { return b.Comment == comment }) {
		bridges[there.serves] = append(bridges[there.serves], made)
	}
	return name, w.ok
}

// globalBridge is bridge for a declaration at package level, whose name it qualifies.
// It stands beside obj, or in a package on the way there if obj's is internal.
func (s *Scope) globalBridge(obj types.Object, parts []string, declare func(w *typeWriter, name string) string) (string, bool) {
	if !isGlobal(obj) {
		return "", false
	}
	f, what := s.view.File(obj.Pos()), strings.Join(parts[:min(len(parts), 2)], ".")
	qualifier, ok := s.Qualifier(obj.Pkg())
	if !ok {
		if f = s.relayTo(obj.Pkg()); f == nil {
			return "", false
		}
		qualifier, _ = s.Qualifier(f.Types)
		what, parts = obj.Pkg().Name()+"."+what, append(pathWords(obj.Pkg(), f.Types), parts...)
	}
	name, ok := s.bridge(f, obj.Pos(), what, parts, declare)
	return qualifier + name, ok
}

// relayTo returns a file of a package that may be imported here, and that depends on p.
func (s *Scope) relayTo(p *types.Package) *view.File {
	if !view.Imports(s.File.Types, p.Path()) {
		return nil
	}
	for _, via := range s.view.Packages { // dependencies come first, so the first is the nearest to p
		if via.Types.Path() == s.File.Types.Path() || !view.Imports(via.Types, p.Path()) || !s.mayImport(via.Types) {
			continue
		}
		for _, syntax := range via.Syntax {
			if f := s.view.File(syntax.FileStart); f.Source != nil && !f.IsTest() {
				return f
			}
		}
	}
	return nil
}

// pathWords returns the words of p's path, less those that it starts with as from's does.
func pathWords(p, from *types.Package) []string {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words, common := strings.FieldsFunc(p.Path(), separates), strings.FieldsFunc(from.Path(), separates)
	for len(words) > 1 && len(common) > 0 && words[0] == common[0] {
		words, common = words[1:], common[1:]
	}
	return words
}

// methodBridge is bridge for a method of a named type.
func (s *Scope) methodBridge(t *types.Named, member types.Object, parts []string, declare func(w *typeWriter, name string) string) (string, bool) {
	obj := t.Obj()
	if !isGlobal(obj) || types.IsInterface(t) {
		return "", false
	}
	return s.bridge(s.view.File(obj.Pos()), member.Pos(), obj.Name()+"."+parts[0], append([]string{obj.Name()}, parts...), declare)
}

// reach returns how a bridge names obj: by its own name beside it, and elsewhere by what further returns.
func (w *typeWriter) reach(obj types.Object, further func() (string, bool)) string {
	if obj.Pkg().Path() == w.scope.File.Types.Path() {
		return obj.Name()
	}
	if name, ok := w.scope.Direct(obj); ok {
		return name
	}
	return w.require(further())
}

func (s *Scope) typeBridge(obj *types.TypeName) (string, bool) {
	return s.globalBridge(obj, []string{obj.Name()}, func(w *typeWriter, name string) string {
		declared, used := w.typeParams(obj.Type().(*types.Named).TypeParams())
		return fmt.Sprintf("type %s%s = %s%s", name, declared, w.reach(obj, func() (string, bool) { return w.scope.typeBridge(obj) }), used)
	})
}

// VariableBridge returns a primary expression for a variable that the block cannot name.
func (s *Scope) VariableBridge(obj *types.Var) (string, bool) {
	name, ok := s.globalBridge(obj, []string{obj.Name()}, func(w *typeWriter, name string) string {
		variable := w.reach(obj, func() (string, bool) { return w.scope.VariableBridge(obj) })
		return fmt.Sprintf("func %s() *%s { return &%s }", name, w.text(obj.Type()), variable)
	})
	return "(*" + name + "())", ok
}

// Func returns the name of a function declared at package level.
func (s *Scope) Func(fn *types.Func) (string, bool) {
	if name, ok := s.Direct(fn); ok {
		return name, true
	}
	return s.globalBridge(fn, []string{fn.Name()}, func(w *typeWriter, name string) string {
		declared, used := w.typeParams(fn.Signature().TypeParams())
		return w.forward(name+declared, w.reach(fn, func() (string, bool) { return w.scope.Func(fn) })+used, fn.Signature())
	})
}

// Method returns the name under which a method can be called.
func (s *Scope) Method(fn *types.Func) (string, bool) {
	if !s.Foreign(fn) {
		return fn.Name(), true
	}
	signature := fn.Origin().Signature()
	t := NamedOf(signature.Recv().Type())
	if t == nil {
		return "", false
	}
	return s.methodBridge(t, fn, []string{fn.Name()}, func(w *typeWriter, name string) string {
		declared, used := w.typeParams(signature.TypeParams())
		return w.forward(fmt.Sprintf("(r_ %s) %s", w.text(signature.Recv().Type()), name+declared), "r_."+fn.Name()+used, signature)
	})
}

// forward returns a function that passes its arguments on.
func (w *typeWriter) forward(head, callee string, signature *types.Signature) string {
	params := w.params(signature)
	args := make([]string, len(params))
	for k := range params {
		args[k] = fmt.Sprintf("p%d_", k)
		params[k] = args[k] + " " + params[k]
	}
	if signature.Variadic() {
		args[len(args)-1] += "..."
	}
	call := callee + "(" + strings.Join(args, ", ") + ")"
	if signature.Results().Len() > 0 {
		call = "return " + call
	}
	return fmt.Sprintf("func %s(%s)%s { %s }", head, strings.Join(params, ", "), w.results(signature), call)
}

// NamedOf returns the named type that t is or points to.
func NamedOf(t types.Type) *types.Named {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// Field returns the text to put around an operand of type t to select its k-th field.
func (s *Scope) Field(t types.Type, field *types.Var, k int, addressable bool) (before, after string, ok bool) {
	if !s.Foreign(field) {
		return "", "." + field.Name(), true
	}
	owner := NamedOf(t)
	if owner == nil {
		return "", "", false
	}
	owner = owner.Origin()
	star, ampersand, parts := "*", "&", []string{field.Name()}
	if !addressable {
		star, ampersand, parts = "", "", append(parts, "value")
	}
	name, ok := s.methodBridge(owner, field, parts, func(w *typeWriter, name string) string {
		_, used := w.typeParams(owner.TypeParams())
		fieldType := w.text(owner.Underlying().(*types.Struct).Field(k).Type())
		return fmt.Sprintf("func (r_ %[1]s%[2]s) %[3]s() %[1]s%[4]s { return %[5]sr_.%[6]s }",
			star, owner.Obj().Name()+used, name, fieldType, ampersand, field.Name())
	})
	return star, "." + name + "()", ok
}

// Constructor returns a function that makes a struct from some of its fields.
func (s *Scope) Constructor(t types.Type, fields []*types.Var) (string, bool) {
	instance := NamedOf(t)
	if instance == nil {
		return "", false
	}
	owner := instance.Origin()
	parts := []string{owner.Obj().Name(), "literal"}
	for _, field := range fields {
		parts = append(parts, field.Name())
	}
	name, ok := s.globalBridge(owner.Obj(), parts, func(w *typeWriter, name string) string {
		declared, used := w.typeParams(owner.TypeParams())
		var params, args, values []string
		for n, field := range fields {
			generic, _, _ := types.LookupFieldOrMethod(owner, false, owner.Obj().Pkg(), field.Name())
			if w.ok = w.ok && generic != nil; !w.ok {
				return ""
			}
			params = append(params, fmt.Sprintf("p%d_ %s", n, w.text(generic.Type())))
			args, values = append(args, fmt.Sprintf("p%d_", n)), append(values, fmt.Sprintf("%s: p%d_", field.Name(), n))
		}
		result := w.named(owner.Obj()) + used
		value := result + "{" + strings.Join(values, ", ") + "}"
		if slices.ContainsFunc(fields, func(field *types.Var) bool { return w.scope.Foreign(field) }) {
			value = w.require(w.scope.Constructor(owner, fields)) + used + "(" + strings.Join(args, ", ") + ")"
		}
		return fmt.Sprintf("func %s%s(%s) %s { return %s }", name, declared, strings.Join(params, ", "), result, value)
	})
	w := &typeWriter{scope: s, ok: ok}
	name += w.list("[", instance.TypeArgs().Len(), instance.TypeArgs().At, "]")
	return name, w.ok
}

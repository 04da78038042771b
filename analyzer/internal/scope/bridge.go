package scope

import (
	"fmt"
	"go/types"
	"strings"
)

// A bridge's name is this, then the names of what it stands for, each after an
// underscore. That is outside Go's naming style, so it takes no name of the user's.
const bridgePrefix = "Commopt"

// bridge declares something beside obj. declare returns its source, in which the
// writer names things for obj's own file.
func (s *Scope) bridge(obj types.Object, parts []string, declare func(w *typeWriter, name string) string) (string, bool) {
	f := s.view.File(obj.Pos())
	if f == nil || f.Source == nil || f.Model || s.bridging || f.IsTest() && !s.File.IsTest() {
		return "", false
	}
	name := bridgePrefix + "_" + strings.Join(parts, "_")
	there := At(s.view, s.edits, f.AST.Name.Pos())
	there.bridging = true
	w := &typeWriter{scope: there, ok: true}
	source := fmt.Sprintf("// %s gives compiled blocks access to %s.\n%s", name, strings.Join(parts[:min(len(parts), 2)], "."), declare(w, name))
	if w.ok {
		s.edits.Of(f).Bridges[name] = source
	}
	return name, w.ok
}

// globalBridge is bridge for a declaration at package level, whose name it qualifies.
func (s *Scope) globalBridge(obj types.Object, parts []string, declare func(w *typeWriter, name string) string) (string, bool) {
	if !isGlobal(obj) {
		return "", false
	}
	qualifier, ok := s.Qualifier(obj.Pkg())
	if !ok {
		return "", false
	}
	name, ok := s.bridge(obj, parts, declare)
	return qualifier + name, ok
}

// methodBridge is bridge for a method of a named type.
func (s *Scope) methodBridge(t *types.Named, parts []string, declare func(w *typeWriter, name string) string) (string, bool) {
	if !isGlobal(t.Obj()) || types.IsInterface(t) {
		return "", false
	}
	return s.bridge(t.Obj(), append([]string{t.Obj().Name()}, parts...), declare)
}

func (s *Scope) typeBridge(obj *types.TypeName) (string, bool) {
	return s.globalBridge(obj, []string{obj.Name()}, func(w *typeWriter, name string) string {
		declared, used := w.typeParams(obj.Type().(*types.Named).TypeParams())
		return fmt.Sprintf("type %s%s = %s%s", name, declared, obj.Name(), used)
	})
}

// VariableBridge returns a primary expression for a variable that the block cannot name.
func (s *Scope) VariableBridge(obj *types.Var) (string, bool) {
	name, ok := s.globalBridge(obj, []string{obj.Name()}, func(w *typeWriter, name string) string {
		return fmt.Sprintf("func %s() *%s { return &%s }", name, w.text(obj.Type()), obj.Name())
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
		return w.forward(name+declared, fn.Name()+used, fn.Signature())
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
	return s.methodBridge(t, []string{fn.Name()}, func(w *typeWriter, name string) string {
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
	name, ok := s.methodBridge(owner, parts, func(w *typeWriter, name string) string {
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
		var params, values []string
		for n, field := range fields {
			generic, _, _ := types.LookupFieldOrMethod(owner, false, owner.Obj().Pkg(), field.Name())
			if w.ok = w.ok && generic != nil; !w.ok {
				return ""
			}
			params = append(params, fmt.Sprintf("p%d_ %s", n, w.text(generic.Type())))
			values = append(values, fmt.Sprintf("%s: p%d_", field.Name(), n))
		}
		return fmt.Sprintf("func %s%s(%s) %[4]s { return %[4]s{%[5]s} }",
			name, declared, strings.Join(params, ", "), owner.Obj().Name()+used, strings.Join(values, ", "))
	})
	w := &typeWriter{scope: s, ok: ok}
	name += w.list("[", instance.TypeArgs().Len(), instance.TypeArgs().At, "]")
	return name, w.ok
}

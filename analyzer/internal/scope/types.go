package scope

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
)

// Type returns how to write t here.
func (s *Scope) Type(t types.Type) (string, bool) {
	w := &typeWriter{scope: s, ok: true}
	text := w.text(t)
	return text, w.ok
}

// NewVar returns a variable for code that is moved here.
func (s *Scope) NewVar(name string, t types.Type) *ir.Var {
	v := &ir.Var{Name: name, Type: t}
	if text, ok := s.Type(t); ok {
		v.TypeText = text
	}
	return v
}

// OrZero returns e, whose type can be named, as an expression that is zero if e panics.
func (s *Scope) OrZero(e *ir.Expr) *ir.Expr {
	if e.AllEffects()&ir.Panics == 0 {
		return e
	}
	text, _ := s.Type(e.Type)
	source := ir.Written(s.Import(knowledge.RT, "rt")+".OrZero(func() "+text+" { return ", " })")
	return &ir.Expr{Kind: ir.Closure, Type: e.Type, Args: []*ir.Expr{e}, Source: source}
}

type typeWriter struct {
	scope *Scope
	ok    bool
}

func (w *typeWriter) require(text string, ok bool) string {
	w.ok = w.ok && ok
	return text
}

func (w *typeWriter) text(t types.Type) string {
	s := w.scope
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return s.Import("unsafe", "unsafe") + ".Pointer"
		}
		if obj := types.Universe.Lookup(types.Default(t).(*types.Basic).Name()); obj != nil {
			return w.require(s.Direct(obj))
		}
	case *types.TypeParam:
		return w.require(t.Obj().Name(), s.serves != "" || s.Sees(t.Obj())) // a bridge declares its own
	case *types.Named:
		return w.named(t.Obj()) + w.list("[", t.TypeArgs().Len(), t.TypeArgs().At, "]")
	case *types.Pointer:
		return "*" + w.text(t.Elem())
	case *types.Slice:
		return "[]" + w.text(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), w.text(t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", w.text(t.Key()), w.text(t.Elem()))
	case *types.Chan:
		return [...]string{types.SendRecv: "chan", types.SendOnly: "chan<-", types.RecvOnly: "<-chan"}[t.Dir()] + " (" + w.text(t.Elem()) + ")"
	case *types.Signature:
		return "func(" + strings.Join(w.params(t), ", ") + ")" + w.results(t)
	case *types.Struct:
		return w.fields(t)
	case *types.Interface:
		return w.methods(t)
	case *types.Union:
		var terms []string
		for term := range t.Terms() {
			text := w.text(term.Type())
			if term.Tilde() {
				text = "~" + text
			}
			terms = append(terms, text)
		}
		return strings.Join(terms, " | ")
	}
	return w.require("", false)
}

func (w *typeWriter) named(obj *types.TypeName) string {
	if name := w.scope.localTypes[obj.Pos()]; name != "" {
		return name
	}
	if name, ok := w.scope.Direct(obj); ok {
		return name
	}
	return w.require(w.scope.typeBridge(obj))
}

func (w *typeWriter) list(open string, n int, at func(int) types.Type, end string) string {
	if n == 0 {
		return ""
	}
	items := make([]string, n)
	for k := range items {
		items[k] = w.text(at(k))
	}
	return open + strings.Join(items, ", ") + end
}

func (w *typeWriter) params(t *types.Signature) (params []string) {
	for p := range t.Params().Variables() {
		params = append(params, w.text(p.Type()))
	}
	if t.Variadic() {
		params[len(params)-1] = "..." + strings.TrimPrefix(params[len(params)-1], "[]")
	}
	return params
}

func (w *typeWriter) results(t *types.Signature) string {
	return w.list(" (", t.Results().Len(), func(k int) types.Type { return t.Results().At(k).Type() }, ")")
}

func (w *typeWriter) fields(t *types.Struct) string {
	var fields []string
	for k := range t.NumFields() {
		f := t.Field(k)
		field := w.require(w.text(f.Type()), !w.scope.Foreign(f))
		if !f.Embedded() {
			field = f.Name() + " " + field
		} else if name, _, _ := strings.Cut(field, "["); !strings.HasSuffix("."+strings.TrimPrefix(name, "*"), "."+f.Name()) {
			w.ok = false // under another name it would be another field
		}
		if tag := t.Tag(k); tag != "" {
			field += " " + strconv.Quote(tag)
		}
		fields = append(fields, field)
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

func (w *typeWriter) methods(t *types.Interface) string {
	var elements []string
	for embedded := range t.EmbeddedTypes() {
		elements = append(elements, w.text(embedded))
	}
	for m := range t.ExplicitMethods() {
		elements = append(elements, w.require(m.Name(), !w.scope.Foreign(m))+strings.TrimPrefix(w.text(m.Type()), "func"))
	}
	return "interface{" + strings.Join(elements, "; ") + "}"
}

// typeParams returns the declaration of some type parameters, and their use.
func (w *typeWriter) typeParams(params *types.TypeParamList) (declared, used string) {
	if params.Len() == 0 {
		return "", ""
	}
	var declarations []string
	for p := range params.TypeParams() {
		declarations = append(declarations, p.Obj().Name()+" "+w.text(p.Constraint()))
	}
	return "[" + strings.Join(declarations, ", ") + "]", w.list("[", params.Len(), func(k int) types.Type { return params.At(k) }, "]")
}

// IsDistributed reports whether t is one of par's types that stand for the same thing on all ranks.
func IsDistributed(t types.Type) bool {
	if t == nil {
		return false
	}
	named := NamedOf(t)
	// A seed is a number like any other, which may differ between ranks.
	return named != nil && view.In(named.Obj(), knowledge.Par) && !ir.IsBasic(named, types.IsNumeric)
}

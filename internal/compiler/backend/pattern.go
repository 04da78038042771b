package backend

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A closed transfer tells the runtime the forms of its accesses, each as a reach:
//
//	rt.Push(x, 1, u, rt.At(x.I().Plus(-1)), rt.At(x.I().Plus(1).Mod(n)))

// pattern returns the node that stands for a transfer's reaches. Its operands keep their numbers alive.
func (v *values) pattern(t *ir.Transfer) *loop.Expr {
	for _, sink := range t.Sinks {
		v.reachNumber(t, sink.AsAccess().Forms)
	}
	return loop.New(loop.Pattern{Transfer: t}, nil, v.reaches(t)...)
}

// reachNumber returns the place of some forms in a transfer's pattern, and adds them if they are new.
func (v *values) reachNumber(t *ir.Transfer, forms []*ir.Form) int {
	known := v.file.reaches[t]
	if k := slices.IndexFunc(known, func(other []*ir.Form) bool { return slices.EqualFunc(forms, other, v.sameForm) }); k >= 0 {
		return k
	}
	v.file.reaches[t] = append(known, forms)
	return len(known)
}

func (v *values) sameForm(a, b *ir.Form) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	return a.Op == b.Op && a.N == b.N && v.sameForm(a.A, b.A) && v.sameForm(a.B, b.B) && v.sameForm(a.C, b.C) &&
		(a.K == b.K || loop.Equal(v.expr(a.K), v.expr(b.K)))
}

func (v *values) reaches(t *ir.Transfer) (all []*loop.Expr) {
	for _, forms := range v.file.reaches[t] {
		all = append(all, v.reach(forms))
	}
	return all
}

func (v *values) reach(forms []*ir.Form) *loop.Expr {
	var spans []*loop.Expr
	for _, f := range forms {
		spans = append(spans, v.span(f))
	}
	return v.call("At", loop.Handle, spans...)
}

func (v *values) span(f *ir.Form) *loop.Expr {
	switch {
	case f.Op == ir.Axis:
		return v.exec.Method(string(rune('I'+f.N)), loop.Handle)
	case f.Op == ir.Anywhere:
		return v.exec.Method("Any", loop.Handle)
	case f.Op == ir.Uniform:
		return v.exec.Method("Const", loop.Handle, v.expr(f.K))
	case f.Op == ir.Between && f.A.Op == ir.Uniform && f.B.Op == ir.Uniform:
		return v.exec.Method("Range", loop.Handle, v.expr(f.A.K), v.expr(f.B.K))
	case f.Op == ir.Between, f.Op == ir.Sum:
		return v.span(f.A).Method(string(f.Op), loop.Handle, v.span(f.B))
	}
	applied := v.span(f.A).Method(string(f.Op), loop.Handle, v.expr(f.K))
	switch {
	case !f.IsChoice():
		return applied
	case f.C.Op == ir.Nowhere:
		return v.span(f.B).Method("When", loop.Handle, applied)
	case f.B.Op == ir.Nowhere:
		return v.span(f.C).Method("Unless", loop.Handle, applied)
	}
	return v.call("If", loop.Handle, applied, v.span(f.B), v.span(f.C))
}

// describe replaces each Pattern by its reaches.
func describe(k *kernel) {
	loop.Each(k.Body, func(s *loop.Stmt) {
		s.Rewrite(func(e *loop.Expr) *loop.Expr {
			if last := len(e.Args) - 1; last > 0 {
				if p, ok := e.Args[last].Op.(loop.Pattern); ok {
					return e.With(slices.Concat(e.Args[:last], wrapLong(k.reaches(p.Transfer)))...)
				}
			}
			return e
		})
	})
}

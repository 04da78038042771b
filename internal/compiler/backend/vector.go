package backend

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/compiler/simd"
)

// vectorize gives loops over threads a version in vectors, and says why of those that get none.
func vectorize(k *kernel) {
	if k.plan.Given != nil { // each thread starts with a call for its part
		return
	}
	var previous *loop.Stmt
	for _, n := range k.nests() {
		// A loop's later copies are for the few threads that the first leaves.
		if n.loop == previous || ir.Any(n.loop.Plan.Body, ir.Is(ir.Want)) {
			continue
		}
		previous = n.loop
		pos := lastPos(n.threads.Body)
		if description, refusal := k.vectorizer().Widen(n.loop, n.threads, k.exec); refusal == nil {
			k.note(pos, description)
			k.unlessAliased(n)
		} else if pos.IsValid() {
			if refusal.Pos.IsValid() {
				pos = refusal.Pos
			}
			k.file.note(k.plan, Note{k.pass, pos, "is not in vectors: " + refusal.Reason, refusal.Advice})
		}
	}
}

func (k *kernel) vectorizer() *simd.Kernel {
	return &simd.Kernel{Plan: k.plan, Package: k.file.pkg, Restate: k.helper}
}

func lastPos(list []*loop.Stmt) (pos token.Position) {
	for _, s := range list {
		if s.Pos.IsValid() {
			pos = s.Pos
		}
	}
	return pos
}

// helper restates a pure function for the vectors, which inline it.
func (k *kernel) helper(m *ir.Meaning) *loop.Func {
	t := &threadBuilder{builder: &builder{values: newValues(k.file, k.plan)}, labels: make(map[*ir.Label]*loop.Label)}
	f := &loop.Func{}
	for _, param := range m.Bind.Lhs {
		f.Params = append(f.Params, t.expr(param).Var())
	}
	f.Body = append(t.list(m.Body), &loop.Stmt{Kind: loop.Return, Rhs: t.exprs(m.Results)})
	return f
}

// withVectors writes a run's vectors, and then its other threads one by one:
//
//	k := 0
//	if rt.Vectors(128) && n >= rt.Lanes64 { ... }
//	for ; k < n; k++ { ... }
//
// Where vectors may stop early, the two take turns.
func withVectors(threads *loop.Stmt) []*loop.Stmt {
	return withVectorsFrom(loop.Number(0), threads)
}

func withVectorsFrom(start *loop.Expr, threads *loop.Stmt) []*loop.Stmt {
	n, place, vectors := threads.Lhs[1], threads.Lhs[2], threads.Else[0]
	upTo := func(end *loop.Expr, body []*loop.Stmt) *loop.Stmt {
		return &loop.Stmt{Kind: loop.For, Rhs: []*loop.Expr{loop.Operation(place, token.LSS, end)}, Body: body}
	}
	first, wide := loop.Define(place.Var(), start), loop.When(vectors.Rhs[0], slices.Concat(vectors.Head, vectors.Body)...)
	scalar := upTo(n, threads.Body)
	scalar.Label, scalar.Post = threads.Label, []*loop.Stmt{loop.Assignment(place, token.INC)}
	if len(vectors.Rhs) == 1 {
		return []*loop.Stmt{first, wide, scalar}
	}
	end := loop.Define(loop.NewVar(loop.Int, "stop"), n)
	wide.Body = append(wide.Body, loop.Assignment(end.Lhs[0], token.ASSIGN, vectors.Rhs[1]))
	first.Init, scalar.Rhs[0] = true, loop.Operation(place, token.LSS, end.Lhs[0])
	return []*loop.Stmt{first, upTo(n, []*loop.Stmt{end, wide, scalar})}
}

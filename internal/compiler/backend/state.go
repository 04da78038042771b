package backend

import (
	"go/types"
	"slices"
	"strconv"

	"github.com/commopt/commopt/internal/compiler/finish"
	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// threadState is a struct for each thread, with what outlives a loop: some of the
// user's variables, whether the thread has returned, and where it resumes.
type threadState struct {
	all           *loop.Expr
	ended, resume *ir.Var
	fields        map[*ir.Var]string
	order         []*ir.Var
}

func newThreadState(plan *ir.Kernel) *threadState {
	s := &threadState{
		all: loop.NewVar(loop.Handle, "threads", "locals").Ref(), fields: make(map[*ir.Var]string),
		ended: &ir.Var{Name: "ended", Type: loop.Bool, TypeText: "bool"}, resume: &ir.Var{Name: "resumeAt", Type: loop.Int, TypeText: "int"},
	}
	for _, v := range plan.Spilled {
		s.field(v)
	}
	return s
}

// field returns the name of a variable's field, and adds one if it has none.
func (s *threadState) field(v *ir.Var) string {
	for name, k := v.Name, 2; s.fields[v] == ""; name, k = v.Name+strconv.Itoa(k), k+1 {
		if !finish.IsReserved(name) && !slices.ContainsFunc(s.order, func(other *ir.Var) bool { return s.fields[other] == name }) {
			s.fields[v], s.order = name, append(s.order, v)
		}
	}
	return s.fields[v]
}

func (b *builder) declareState() []*loop.Stmt {
	text := "NewLocals[struct {\n"
	for _, v := range b.order {
		text += b.fields[v] + " " + v.TypeText + "\n"
	}
	return []*loop.Stmt{loop.Define(b.all.Var(), b.call(text+"}]", loop.Handle, b.exec))}
}

// openState returns the definition of a pointer to the thread's struct. An inspector
// runs ahead of the thread, and so gets a copy.
func (t *threadBuilder) openState() *loop.Stmt {
	own := t.load(t.all.Method("From", types.NewSlice(loop.Handle), t.run()), "ts", "ths")
	if t.want == nil {
		own = own.Address()
	}
	t.state = loop.NewVar(own.Type, "t", "th", "me").Ref()
	return loop.Define(t.state.Var(), own)
}

func (t *threadBuilder) isSpilled(v *ir.Var) bool { return t.fields[v] != "" && !t.private[v] }

func (t *threadBuilder) spilled(v *ir.Var) *loop.Expr {
	return loop.New(loop.Select{Name: t.field(v)}, v.Type, t.state).Doing(ir.Reads)
}

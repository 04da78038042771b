package rewrite

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// An emitter writes one kernel.
type emitter struct {
	*names
	kernel *ir.Kernel
	marks  *marks
	rt     string

	// Generated names.
	exec, run, count, k, thread, threads, all, at, ended, state, worklist, elements string

	handles  map[*ir.Transfer]string
	read     map[*ir.Var]bool // by the code written so far, which comes later
	assigned map[*ir.Var]bool
	fields   map[string]string // generated ones, with their types
	loop     *loopWriter       // nil outside loops over threads
	jumps    []*jumpTarget
	waits    bool // false in a prefetch

	fetches, advances string // of the streams in the statement being written
	advancesFirst     bool
	rows              []*rowWriter // the loops around it that take a row of slots at once
}

func newEmitter(k *ir.Kernel, m *marks) *emitter {
	e := &emitter{
		names: newNames(k), kernel: k, marks: m, rt: k.RT,
		handles: make(map[*ir.Transfer]string), read: make(map[*ir.Var]bool), assigned: make(map[*ir.Var]bool), fields: make(map[string]string),
	}
	e.exec, e.run, e.count, e.k = e.fresh("x", "ex", "exec"), e.fresh("r", "run"), e.fresh("n", "size", "length"), e.fresh("k", "m", "nth")
	e.thread, e.threads, e.all = e.fresh("t", "th", "me"), e.fresh("ts", "ths"), e.fresh("threads", "locals")
	e.at, e.ended, e.state = e.fresh("at", "resumeAt"), e.fresh("ended", "returned"), e.fresh("state", "step")
	if k.Element != nil {
		e.elements = e.fresh("elements")
	}
	// Handles are named in the order of the code, though it is written backwards.
	ir.EachStep(k.Steps, func(s *ir.Step) {
		if t := s.Transfer; s.Kind == ir.Request && t.Route == ir.Closed {
			e.handles[t] = e.fresh(e.base(t.Array) + "Halo")
		} else if s.Kind == ir.Request && t.Route == ir.Streamed {
			e.handles[t] = e.fresh(e.base(t.Array) + "Replies")
		}
	})
	return e
}

// function returns the kernel as a function literal.
func (e *emitter) function(waits bool) string {
	e.waits = waits
	body := e.steps(e.kernel.Steps)

	var guards []string
	var asserted string
	for _, assumed := range e.kernel.Assumed {
		if assumed.Effects&ir.Panics != 0 && !ir.IsBasic(assumed.Type, types.IsBoolean) {
			asserted += "_ = " + e.expr(assumed) + "\n"
		} else {
			guards = append(guards, e.expr(assumed))
		}
	}
	for _, g := range e.kernel.Guards {
		if len(g.Arrays) == 1 {
			guards = append(guards, fmt.Sprintf("%s.%s(%s, %s)", e.rt, g.Test, e.exec, e.data(g.Arrays[0])))
		} else {
			guards = append(guards, e.distinct(g.Arrays[0], g.Arrays[1]))
		}
	}
	start := fmt.Sprintf("if !%s.Start(%s) {\nreturn\n}\n", e.exec, arguments(guards))
	var vote string
	if e.kernel.Votes {
		vote, guards = e.exec+".ExpectVote()\n", slices.Insert(guards, 0, e.key(&ir.Key{Values: e.kernel.Agreed}))
		start = fmt.Sprintf("if !%s.StartIfAgreed(%s) {\nreturn\n}\n", e.exec, arguments(guards))
	} else if guards == nil {
		start = e.exec + ".Start()\n"
	}
	if e.kernel.ReusesScratch {
		start += e.exec + ".ReuseScratch()\n"
	}
	prologue := backwards(e.kernel.Prologue, func(s *ir.Stmt) string {
		if !slices.ContainsFunc(s.Lhs, func(target *ir.Expr) bool { return e.read[target.Var] }) {
			return ""
		}
		return e.stmt(s)
	})
	var declared string
	for _, declaration := range e.kernel.Types {
		declared += declaration + "\n"
	}
	params := fmt.Sprintf("%s *%s.Exec", e.exec, e.rt)
	if v := e.kernel.Element; v != nil {
		params += fmt.Sprintf(", %s %s.Locals[%s]", e.elements, e.rt, v.TypeText)
	}
	return fmt.Sprintf("func(%s) {\n%s}", params, declared+vote+prologue+asserted+start+e.locals()+body)
}

// arguments puts a long list on several lines.
func arguments(list []string) string {
	if text := strings.Join(list, ", "); len(text) <= 90 {
		return text
	}
	return "\n" + strings.Join(list, ",\n") + ",\n"
}

// backwards writes the items of a list from the last to the first.
func backwards[T any](list []T, write func(T) string) string {
	texts := make([]string, len(list))
	for k, item := range slices.Backward(list) {
		texts[k] = write(item)
	}
	return strings.Join(texts, "")
}

// locals declares what each thread keeps between loops.
func (e *emitter) locals() string {
	var fields string
	for _, v := range e.kernel.Spilled {
		fields += e.of(v) + " " + v.TypeText + "\n"
	}
	for _, name := range []string{e.at, e.ended} {
		if t := e.fields[name]; t != "" {
			fields += name + " " + t + "\n"
		}
	}
	if e.fields[e.all] == "" {
		return ""
	}
	return fmt.Sprintf("%s := %s.NewLocals[struct {\n%s}](%s)\n", e.all, e.rt, fields, e.exec)
}

func (e *emitter) base(a *ir.Array) string {
	if v := a.Expr.Var; v != nil {
		return e.of(v)
	}
	return a.Expr.Object.Name()
}

// data returns an array as package rt takes it.
func (e *emitter) data(a *ir.Array) string { return e.asData(e.expr(a.Expr), a.Lists) }

// dataFor is data for one access of the array.
func (e *emitter) dataFor(array *ir.Expr, a *ir.Access) string {
	if a.ReadsLengths() {
		return e.rt + ".Lengths(" + e.expr(array) + ")"
	}
	return e.asData(e.expr(array), a.IsLists())
}

func (e *emitter) asData(array string, lists bool) string {
	if lists {
		return e.rt + ".Rows(" + array + ")"
	}
	return array
}

func (e *emitter) distinct(a, b *ir.Array) string {
	return fmt.Sprintf("%s.Distinct(%s, %s)", e.rt, e.data(a), e.data(b))
}

func (e *emitter) steps(steps []*ir.Step) string {
	texts := make([]string, len(steps))
	for k := len(steps) - 1; k >= 0; k-- {
		if s := steps[k]; s.Kind == ir.Control && k > 0 && steps[k-1].Kind == ir.Once && steps[k-1].Stmt.Init && s.Stmt.Kind == ir.For {
			texts[k] = e.compound(steps[k-1].Stmt, s.Stmt, func() string { return e.steps(s.Steps) }, nil)
			k--
		} else {
			texts[k] = e.step(s)
		}
	}
	return strings.Join(texts, "")
}

func (e *emitter) step(s *ir.Step) string {
	switch s.Kind {
	case ir.Threads:
		return e.threadLoop(s.Loop)
	case ir.Request:
		return e.request(s.Transfer)
	case ir.Wait:
		return e.wait(s.Transfer)
	case ir.EndPhase:
		if s.MayBeLast {
			return fmt.Sprintf("%sif !%s.SyncUnlessEnded() {\nreturn\n}\n", e.preamble(s.Stmt), e.exec)
		}
		return e.preamble(s.Stmt) + e.exec + ".Sync()\n"
	case ir.Once:
		return e.stmt(s.Stmt)
	case ir.Control:
		return e.compound(nil, s.Stmt, func() string { return e.steps(s.Steps) }, func() string { return e.steps(s.Else) })
	}
	e.worklist = e.fresh("work")
	defer func() { e.worklist = "" }()
	return fmt.Sprintf("%s := %s.Worklist()\nfor %[1]s.Phase() {\n%[3]s}\n", e.worklist, e.exec, e.steps(s.Steps))
}

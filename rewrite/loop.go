package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/ir"
)

// A loopWriter collects what one loop over threads turns out to need.
type loopWriter struct {
	*ir.Loop
	interior bool
	want     string           // in an inspector
	own      map[*ir.Var]bool // variables that an inspector has for itself

	views   map[*ir.Array]string
	outer   []string          // declarations before the loop
	perRun  []string          // and at the start of each run
	slices  map[string]string // by their source
	first   []string          // the names of a run's first indices
	usesK   bool
	usesT   bool
	mayFail bool // something in it needs to know the thread
	self    *jumpTarget
	resume  *jumpTarget
}

func (e *emitter) newLoop(l *ir.Loop) *loopWriter {
	w := &loopWriter{Loop: l, views: make(map[*ir.Array]string)}
	// A view for writing must be opened before the same array is opened for reading.
	for _, write := range l.Writes {
		var private []string
		for _, rival := range write.Rivals {
			private = append(private, e.distinct(write.Array, rival))
		}
		if slices.Contains(write.Rivals, write.Array) {
			private = []string{e.rt + ".Shared"}
		} else if private == nil {
			private = []string{e.rt + ".Private"}
		}
		w.views[write.Array] = e.fresh(e.base(write.Array) + "View")
		w.outer = append(w.outer, fmt.Sprintf("%s := %s.Write(%s, %s, %s)\n",
			w.views[write.Array], e.rt, e.exec, e.data(write.Array), strings.Join(private, " && ")))
	}
	return w
}

func (e *emitter) threadLoop(l *ir.Loop) string {
	w := e.newLoop(l)
	var text string
	switch {
	case l.States != nil:
		work := e.worklist
		if work == "" {
			work = e.fresh("work")
			text = fmt.Sprintf("%s := %s.Worklist()\n", work, e.exec)
		}
		text += fmt.Sprintf("for %s.Round() {\n%s}\n", work, e.overRuns(w, work+".Runs()", func() string { return e.states(l.States, work) }))
	case len(l.Split) > 0:
		interior, rim := e.fresh("interior", "inner"), e.fresh("rim")
		text = e.overRuns(w, rim, func() string { return e.list(l.Body) })
		var interiors []string
		for _, t := range l.Split {
			interiors = append(interiors, e.handles[t]+".Interior()")
		}
		w.interior = true
		text = fmt.Sprintf("%s, %s := %s.Split(%s)\n", interior, rim, e.exec, arguments(interiors)) +
			e.overRuns(w, interior, func() string { return e.list(l.Body) }) + backwards(l.Late, e.wait) + text
	default:
		text = e.overRuns(w, e.exec+".Runs()", func() string { return e.list(l.Body) })
	}
	return strings.Join(w.outer, "") + text
}

func (e *emitter) inspector(l *ir.Loop, want string) string {
	w := e.newLoop(l)
	w.want, w.own = want, make(map[*ir.Var]bool)
	ir.Each(l.Body, func(s *ir.Stmt) {
		for _, target := range s.Lhs {
			w.own[target.Var] = w.own[target.Var] || s.Defines()
		}
	})
	text := e.overRuns(w, e.exec+".Runs()", func() string { return e.list(l.Body) })
	return strings.Join(w.outer, "") + text
}

// overRuns writes one copy of a loop.
func (e *emitter) overRuns(w *loopWriter, runs string, write func() string) string {
	w.perRun, w.slices, w.first, w.usesK, w.usesT, w.mayFail = nil, make(map[string]string), nil, false, false, false
	w.self = &jumpTarget{name: "nextThread", loop: true}
	outer := e.jumps
	e.loop, e.jumps = w, []*jumpTarget{w.self}
	body := write()
	var head string
	if w.SkipsEnded {
		head = fmt.Sprintf("if %s {\ncontinue\n}\n", e.field(e.ended, "bool"))
	}
	if w.usesT {
		reference := "&"
		if w.want != "" {
			reference = "" // an inspector runs ahead of the thread, and so changes a copy
		}
		e.fields[e.all] = "used"
		head = fmt.Sprintf("%s := %s%s[%s]\n", e.thread, reference, e.threads, e.kth()) + head
		w.perRun = append(w.perRun, fmt.Sprintf("%s := %s.From(&%s)[:%s]\n", e.threads, e.all, e.run, e.count))
	}
	if w.mayFail {
		head += fmt.Sprintf("%s.Enter(&%s, %s)\n", e.exec, e.run, e.kth())
	}
	head += e.indices()
	e.loop, e.jumps = nil, outer

	for _, name := range w.slices {
		delete(e.taken, name)
	}
	if w.first != nil {
		w.perRun = slices.Insert(w.perRun, 0, fmt.Sprintf("%s := %s.Index%s(0)\n", strings.Join(w.first, ", "), e.run, suffix(len(w.first))))
		for _, name := range w.first {
			delete(e.taken, name)
		}
	}
	var counter string
	if w.usesK {
		counter = e.k + " := "
	}
	return fmt.Sprintf("for _, %s := range %s {\n%s := %[1]s.Len()\n%[4]s%[5]sfor %[6]srange %[3]s {\n%[7]s%[8]s}\n}\n",
		e.run, runs, e.count, strings.Join(w.perRun, ""), w.self.declaration(), counter, head, body)
}

func (e *emitter) kth() string {
	e.loop.usesK = true
	return e.k
}

func (e *emitter) field(name, generatedType string) string {
	e.loop.usesT, e.fields[name] = true, generatedType
	return e.thread + "." + name
}

func (e *emitter) indices() string {
	var targets []string
	used := false
	for _, v := range e.kernel.Index {
		if targets = append(targets, "_"); e.read[v] {
			targets[len(targets)-1], used = e.of(v), true
		}
		delete(e.read, v)
	}
	if !used {
		return ""
	}
	return fmt.Sprintf("%s := %s.Index%s(%s)\n", strings.Join(targets, ", "), e.run, suffix(len(targets)), e.kth())
}

// states writes the body of a worklist's loop.
func (e *emitter) states(states [][]*ir.Stmt, work string) string {
	w := e.loop
	w.resume = &jumpTarget{name: "resume", loop: true}
	e.jumps = append(e.jumps, w.resume, &jumpTarget{})
	outer := e.worklist
	e.worklist = work
	defer func() { e.worklist = outer }()
	var cases string
	for n, state := range slices.Backward(states) {
		var end string
		if last := state[len(state)-1]; last.Kind == ir.Goto {
			if state, end = state[:len(state)-1], fmt.Sprintf("%s = %d\n", e.state, last.State); last.State == n+1 {
				end = "fallthrough\n"
			}
		}
		cases = fmt.Sprintf("case %d:\n%s%s", n, e.list(state), end) + cases
	}
	at := e.field(e.at, "int")
	return fmt.Sprintf("%s := %s\n%[2]s = 0\n%sfor {\nswitch %[1]s {\n%[4]s}\n}\n", e.state, at, w.resume.declaration(), cases)
}

// stop writes how a thread leaves a worklist's loop, to come back at a state.
func (e *emitter) stop(method string, state int) string {
	return fmt.Sprintf("%s = %d\n%s.%s(&%s, %s)\n%s", e.field(e.at, "int"), state, e.worklist, method, e.run, e.kth(), e.jump("continue", e.loop.self))
}

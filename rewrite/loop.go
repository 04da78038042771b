package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A loopWriter collects what one loop over threads turns out to need.
type loopWriter struct {
	*ir.Loop
	sweep   *sweepWriter     // in the swept copy
	vectors string           // what makes them, in the vector version
	want    string           // in an inspector
	indexed bool             // in code that runs although an inspector has given up
	own     map[*ir.Var]bool // variables that an inspector has for itself

	views    map[*ir.Array]string
	outboxes map[*ir.Transfer]string
	outer    []string          // declarations before the loop
	perRun   []string          // and at the start of each run
	slices   map[string]string // by their source
	usesK    bool
	usesT    bool
	mayFail  bool // something in it needs to know the thread
	self     *jumpTarget
	resume   *jumpTarget
}

func (e *emitter) newLoop(l *ir.Loop) *loopWriter {
	w := &loopWriter{Loop: l, views: make(map[*ir.Array]string), outboxes: make(map[*ir.Transfer]string)}
	// A view for writing must be opened before the same array is opened for reading.
	for _, write := range l.Writes {
		w.views[write.Array] = e.fresh(e.base(write.Array) + "View")
		w.outer = append(w.outer, fmt.Sprintf("%s := %s.Write(%s, %s, %s)\n",
			w.views[write.Array], e.rt, e.exec, e.data(write.Array), e.private(write)))
	}
	return w
}

// private returns the test that no rival is the array written.
func (e *emitter) private(write ir.Write) string {
	if slices.Contains(write.Rivals, write.Array) {
		return e.rt + ".Shared"
	} else if len(write.Rivals) == 0 {
		return e.rt + ".Private"
	}
	var tests []string
	for _, rival := range write.Rivals {
		tests = append(tests, e.distinct(write.Array, rival))
	}
	return strings.Join(tests, " && ")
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
		round := e.overThreads(w, nil, func() string { return e.states(l.States, work) })
		text += fmt.Sprintf("for %s.Round() {\nfor _, %s := range %[1]s.Runs() {\n%[3]s}\n}\n", work, e.run, round)
	case len(l.Split) > 0:
		text = e.sweep(w)
	case len(l.Budgeted) > 0:
		text = e.budgeted(w)
	default:
		text = e.overRuns(w, e.exec+".Runs()", l.Body)
	}
	return strings.Join(w.outer, "") + text
}

func (e *emitter) inspector(l *ir.Loop, want string) string {
	w := e.newLoop(l)
	w.want, w.own, w.indexed = want, make(map[*ir.Var]bool), true
	ir.Each(l.Body, func(s *ir.Stmt) {
		for _, target := range s.Lhs {
			w.own[target.Var] = w.own[target.Var] || s.Defines()
		}
	})
	text := e.overRuns(w, e.exec+".Runs()", l.Body)
	return strings.Join(w.outer, "") + text
}

// overRuns writes one copy of a loop.
func (e *emitter) overRuns(w *loopWriter, runs string, list []*ir.Stmt) string {
	return fmt.Sprintf("for _, %s := range %s {\n%s}\n", e.run, runs, e.overThreads(w, list, func() string { return e.list(list) }))
}

// overThreads writes what a loop does with one run. The list, if any, is what write writes.
func (e *emitter) overThreads(w *loopWriter, list []*ir.Stmt, write func() string) string {
	w.perRun, w.slices, w.usesK, w.usesT, w.mayFail = nil, make(map[string]string), false, false, false
	w.self = &jumpTarget{name: "nextThread", loop: true}
	outer := e.jumps
	e.loop, e.jumps = w, []*jumpTarget{w.self}
	body := write()
	if w.SkipsEnded {
		body = fmt.Sprintf("if %s {\ncontinue\n}\n", e.field(e.ended, "bool")) + e.head() + body
	} else {
		body = e.head() + body
	}
	if w.usesT {
		reference := "&"
		if w.want != "" {
			reference = "" // an inspector runs ahead of the thread, and so changes a copy
		}
		e.fields[e.all] = "used"
		body = fmt.Sprintf("%s := %s%s[%s]\n", e.thread, reference, e.threads, e.kth()) + body
		w.perRun = append(w.perRun, fmt.Sprintf("%s := %s.From(%s)[:%s]\n", e.threads, e.all, e.thisRun(), e.count))
	}
	header := "for range " + e.count
	if vectors := e.vectorLoop(list); vectors != "" {
		header = fmt.Sprintf("%s := 0\n%sfor ; %[1]s < %[3]s; %[1]s++", e.k, vectors, e.count)
	} else if w.usesK {
		header = fmt.Sprintf("for %s := range %s", e.k, e.count)
	}
	e.loop, e.jumps = nil, outer
	for _, name := range w.slices {
		delete(e.taken, name)
	}
	return fmt.Sprintf("%s := %s.Len()\n%s%s%s {\n%s}\n", e.count, e.run, strings.Join(w.perRun, ""), w.self.declaration(), header, body)
}

// head tells the runtime the thread and gives it its indices, as far as the code written so far needs them.
func (e *emitter) head() (text string) {
	if e.kernel.Element != nil {
		return e.elementHead()
	}
	if e.loop.mayFail {
		text = fmt.Sprintf("%s.Enter(%s, %s)\n", e.exec, e.thisRun(), e.kth())
	}
	return text + e.indices()
}

// thisRun returns a pointer to the run.
func (e *emitter) thisRun() string {
	if e.loop.sweep != nil {
		return e.run
	}
	return "&" + e.run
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

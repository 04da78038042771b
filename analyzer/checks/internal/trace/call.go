package trace

import (
	"slices"
	"strconv"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A closure is a function value. It has code, a name without code, or a native body.
type closure struct {
	code     *sketch.Func
	name     string
	native   func(args []value) value
	outer    *frame // where a literal was evaluated
	receiver *value
	dynamic  bool // a method of a type that is not known
}

// A frame is one call.
type frame struct {
	code      *sketch.Func
	within    *sketch.Func // the declaration that holds code
	outer     *frame       // whose variables it can see
	caller    *frame
	site      *Site
	depth     int
	variables map[int64]*cell
	labels    map[int64]*scope
	end       *scope
	deferred  []deferred
	captured  bool // by a literal, so its variables may outlive it
	done      bool
}

type deferred struct {
	call   *sketch.Node
	fn     value
	args   []value
	guards *guard
}

func (f *frame) declare(id int64, c *cell) { f.variables[id] = c }

func (m *machine) variable(id int64) *cell {
	f := m.frame
	for f.variables[id] == nil && f.outer != nil {
		f = f.outer
	}
	if f.variables[id] == nil { // captured by a literal that is run as a root
		f.declare(id, &cell{value: m.newSymbol(0).value(taint{}), escaped: true})
	}
	return f.variables[id]
}

func (m *machine) function(n *sketch.Node) *closure {
	switch n.Op {
	case sketch.Literal:
		if _, met := m.entered[n.Func]; !met && n.Syntax() != nil {
			m.entered[n.Func], m.literals = false, append(m.literals, n.Func)
		}
		m.frame.captured = true
		return &closure{code: n.Func, outer: m.frame}
	case sketch.Named:
		return &closure{code: m.program.Func(n.Name), name: n.Name}
	}
	receiver := m.eval(n.Kids[0])
	if !n.Is(sketch.Dynamic) {
		return &closure{code: m.program.Func(n.Name), name: n.Name, receiver: &receiver}
	}
	// An interface holds a value of the type, or a pointer to one.
	held := receiver
	if p := receiver.target(); receiver.typ == "" && p != nil {
		held = m.read(p)
	}
	code := m.program.Func(held.typ + "." + n.Name)
	if code == nil {
		return &closure{name: " " + n.Name, receiver: &receiver, dynamic: true}
	}
	if !code.PointerReceiver {
		receiver = held
	}
	return &closure{code: code, receiver: &receiver}
}

func (m *machine) operands(call *sketch.Node) (fn value, args []value) {
	return m.eval(call.Kids[0]), m.evalAll(call.Kids[1:])
}

// invoke calls fn on behalf of n.
func (m *machine) invoke(n *sketch.Node, fn value, args []value) value {
	f := fn.fn
	switch {
	case m.dead:
		return value{}
	case f == nil:
		return m.unseenCall(n, args)
	case f.native != nil:
		return f.native(args)
	case f.receiver != nil:
		args = slices.Concat([]value{*f.receiver}, args)
	}
	passesFunction := slices.ContainsFunc(args, func(v value) bool { return v.fn != nil })
	switch path, member := sketch.Split(f.name); {
	case path == knowledge.Par:
		return m.parCall(n, newCallee(path, member), args)
	case path == knowledge.Parfile, path == knowledge.Checkpoint:
		return m.fileCall(n, newCallee(path, member), args)
	case path == knowledge.Comm:
		return m.commCall(n, newCallee(path, member), args)
	case f.code == nil:
		if f.dynamic || m.program.Sketched(path) {
			m.unseen()
		}
		return m.libraryCall(n, newCallee(path, member), args)
	case m.plain[f.code] && !passesFunction:
		return m.unseenCall(n, args)
	case m.frame.depth == maxCallDepth || m.running(f.code) > truth(passesFunction):
		// A helper that takes a function may be on the stack twice without recurring.
		return m.unseenCall(n, args)
	}
	if fixed := len(f.code.Params) - 1; f.code.Variadic && !n.Is(sketch.Spread) && len(args) >= fixed {
		rest := constant(0)
		for k, arg := range args[fixed:] {
			rest = m.with(rest, []string{elementKey(constant(int64(k)))}, arg)
		}
		args = append(args[:fixed:fixed], m.allocate(rest, constant(0)))
	}
	fuel := m.fuel
	result := m.enter(f, m.site(n), args)
	if fuel-m.fuel > stepsPerPlain && !m.reachPar[f.code] && !passesFunction {
		m.plain[f.code] = true
	}
	return result
}

// running counts the calls of code that are under way.
func (m *machine) running(code *sketch.Func) (count int64) {
	for f := m.frame; f != nil; f = f.caller {
		count += truth(f.code == code)
	}
	return count
}

// enter runs a function's code. Arguments that are missing are unknown.
func (m *machine) enter(f *closure, site *Site, args []value) value {
	in := &frame{code: f.code, within: f.code, outer: f.outer, caller: m.frame, site: site,
		variables: map[int64]*cell{}, labels: map[int64]*scope{}}
	if f.outer != nil {
		in.within = f.outer.within
	}
	if m.frame != nil {
		in.depth = m.frame.depth + 1
	}
	m.frame, m.entered[f.code] = in, true
	forks, remaining := len(m.forks), m.remaining
	for k, param := range f.code.Params {
		if k < len(args) {
			in.declare(param.N, m.newCell(args[k]))
		} else {
			m.eval(param)
		}
	}
	m.evalAll(f.code.Results)
	m.scoped(func(s *scope) {
		in.end = s
		m.eval(f.code.Body)
	})
	m.runDeferred(in)
	result := m.results(f.code)
	for _, c := range in.variables {
		c.gone = !c.escaped && !in.captured
	}
	for _, fork := range m.forks[forks:] {
		fork.settled = fork.settled || m.fuel >= 0
	}
	m.frame, m.remaining, in.done = in.caller, remaining, true
	return result
}

func (m *machine) runDeferred(in *frame) {
	outer := m.guards
	for _, d := range slices.Backward(in.deferred) {
		m.guards = d.guards
		m.invoke(d.call, d.fn, d.args)
	}
	m.guards = outer
}

func (m *machine) results(code *sketch.Func) value {
	if len(code.Results) == 1 {
		return m.variable(code.Results[0].N).value
	}
	tuple := constant(0)
	for k, result := range code.Results {
		tuple = m.with(tuple, []string{strconv.Itoa(k)}, m.variable(result.N).value)
	}
	return tuple
}

// unseenCall stands for the program's own code, where that is not followed.
func (m *machine) unseenCall(n *sketch.Node, args []value) value {
	m.unseen()
	m.combine(args)
	m.wait()
	ranked := m.marksIn(args...).ranked
	result := m.unknownCall(n, args)
	result.ranked, result.ambient = ranked, true
	return result
}

// unknownCall stands for code that may write all it is given, and call the
// functions among that at any time.
func (m *machine) unknownCall(n *sketch.Node, args []value) value {
	for _, arg := range args {
		if arg.fn != nil && arg.fn.code != nil {
			m.elsewhere(func() { m.invoke(n, arg, nil) })
		}
		m.overwrite(arg, maxValueDepth)
	}
	return m.opaque()
}

// elsewhere runs code that may or may not run, in a context of which nothing is known.
func (m *machine) elsewhere(body func()) {
	before, now := m.path, m.tick()
	m.within(&context{born: now, start: now}, body)
	m.join(m.path, before, taint{spread: m.opaque().spread, aware: true}, now)
	m.skips, m.outside, m.locked = before.skips, before.outside, before.locked
}

package trace

import (
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// How data moves through the standard library. Each entry is the start of a name,
// as in [sketch.Name]. Beyond this, a result has the marks of all the arguments.
var (
	// These write their other arguments to the first, which is a file unless it is seen to be memory.
	emitters = []string{
		"fmt Fprint", "io WriteString", "io Copy", "os WriteFile", "os File.Write", "bufio Writer.Write", " Write",
		"encoding/binary Write", "encoding/csv Writer.Write", "encoding/json Encoder.Encode", "encoding/gob Encoder.Encode",
		"encoding/xml Encoder.Encode", "image/png Encode", "image/jpeg Encode", "image/gif Encode",
	}
	loggers = []string{"log Print", "log Logger.Print", "log/slog Info", "log/slog Logger.Info"}
	// These put their other arguments into the memory that the first refers to.
	collectors = []string{
		"bytes Buffer.Write", "strings Builder.Write", "container/list List.Push", "container/heap Push",
		"sync Map.Store", "sync Map.LoadOrStore", "maps Copy", "image RGBA.Set", "image NRGBA.Set", "image Gray.Set", "image Gray16.Set", "image Paletted.Set",
	}
	// By their last name, these fill their other arguments from the first.
	decoders = []string{"Scan", "Fscan", "Sscan", "Read", "Decode", "Unmarshal"}
	// These open the file that their first argument names.
	openers    = []string{"os Open", "os ReadFile", "io/ioutil ReadFile"}
	inputNames = []int64{sketch.Hash("/dev/stdin"), sketch.Hash("/dev/fd/0"), sketch.Hash("/proc/self/fd/0")}
	// These call their last argument with the contents of the first, before they return.
	walkers = []string{
		"sync Map.Range", "maps DeleteFunc", "slices ContainsFunc", "slices IndexFunc", "slices DeleteFunc",
		"strings ContainsFunc", "strings IndexFunc", "strings FieldsFunc", "bytes ContainsFunc", "bytes IndexFunc", "bytes FieldsFunc",
	}
)

func startsWithAny(name string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
}

// standardInput returns a new mention of standard input.
func (m *machine) standardInput(n *sketch.Node) value {
	return m.mark(m.opaque(), m.newPartial(Input, n))
}

// mayPassMessages is false for the standard library, and for Gonum's arithmetic. The
// path is empty for a method of an interface.
func (m *machine) mayPassMessages(path string) bool {
	host, _, _ := strings.Cut(path, "/")
	return path == "" || m.program.Sketched(path) || strings.Contains(host, ".") && host != "gonum.org"
}

// libraryCall stands for a function whose code is not in view, and follows marks through it.
func (m *machine) libraryCall(n *sketch.Node, path, member string, args []value) value {
	name, method := path+" "+member, member[strings.LastIndexByte(member, '.')+1:]
	shown, decodes := path[strings.LastIndexByte(path, '/')+1:]+"."+member, startsWithAny(method, decoders)
	if m.mayPassMessages(path) && (path != "" || !decodes && method != "Write") {
		m.combine(args)
		m.wait()
		result := m.libraryEffects(n, path, member, args)
		result.ranked = m.marksIn(args...).ranked
		return result
	}
	if path == "fmt" && strings.HasPrefix(member, "Scan") {
		result := m.libraryEffects(n, path, member, args)
		result.marks = m.standardInput(n).marks
		m.deposit(args, result.marks)
		return result
	}
	given := m.marksIn(args...)
	if last := len(args) - 1; given.partial != nil && slices.Contains(walkers, name) && args[last].fn != nil {
		m.walk(n, path, args[0], args[last], given.partial)
		args = args[:last]
	}
	var into []value // the arguments whose memory gets the marks
	switch {
	case strings.HasPrefix(name, "fmt Print"):
		m.useOutput(n, shown, args, written)
	case startsWithAny(name, loggers) || startsWithAny(name, emitters) && len(n.Kids) > 1 && n.Kids[1].Name == "os Stderr":
		m.useOutput(n, shown, args, remark)
	case len(args) == 0:
	case args[0].constant() && (startsWithAny(name, openers) && slices.Contains(inputNames, args[0].n) || name == "os NewFile" && args[0].zero()):
		given = m.standardInput(n).marks
	case path == "sync/atomic":
		given = m.atomic(n, method, args)
	case startsWithAny(name, collectors) || startsWithAny(name, emitters) && args[0].at != nil:
		into = args[:1]
		m.collect(n, shown, args[0], m.marksIn(args[1:]...), path != "sync")
	case startsWithAny(name, emitters):
		m.useOutput(n, strings.TrimPrefix(shown, "."), args, written)
	case decodes:
		if into = args[1:]; len(into) > 0 && into[len(into)-1].at != nil { // its old contents do not count
			given = m.marksIn(args[0])
		}
		for _, arg := range into {
			if arg.at != nil && m.context.block == nil {
				arg.at.cell.usage.clear(arg.at.path)
			}
		}
	case slices.Contains(writers, name):
		into = args[:1]
	case name == "slices Clone" && given.partial != nil && args[0].partial == nil: // its length is not partial
		m.useRow(args[0].at, n)
		return m.allocate(m.with(constant(0), []string{anyElement}, m.load(m.elements(args[0]), n)), m.length(args[0]))
	}
	result := m.libraryEffects(n, path, member, args)
	m.deposit(into, given)
	result.marks = given
	switch {
	case strings.HasPrefix(name, "bytes NewBuffer"):
		result.at = &place{cell: m.newCell(m.opaque())}
	case (strings.HasPrefix(member, "NewEncoder") || strings.HasPrefix(member, "NewWriter")) && len(args) > 0:
		result.at = args[0].at // it writes to memory if what it wraps does
	}
	return result
}

// walk calls visitor as the body of a loop over a container that holds partial data.
func (m *machine) walk(n *sketch.Node, path string, container, visitor value, data *partial) {
	count := data
	if path == "slices" {
		count = container.partial
	} else if path == "maps" && container.partial == nil {
		count = m.growth(container)
	}
	if count != nil && count.holder != Input {
		data = nil // some are missing, but those that are there are right
	}
	m.loop(n, func() value { return m.mark(m.opaque(), count) }, func() {
		m.invoke(n, visitor, []value{m.mark(m.opaque(), data), m.mark(m.opaque(), data)})
	})
}

// deposit marks the memory to which the values refer, which a call has just overwritten.
func (m *machine) deposit(values []value, given marks) {
	for _, v := range values {
		if given.partial != nil && v.fn == nil && !v.constant() && (v.at != nil || v.partial == nil) {
			p := m.pointee(v)
			m.write(p, m.mark(m.opaque(), given.partial))
		}
	}
}

// collect stands for adding something to a container that has no elements in view, such as
// a channel. Unless it gathers, it stores at a key.
func (m *machine) collect(n *sketch.Node, what string, container value, given marks, gathers bool) {
	if m.context.block == nil {
		return
	}
	p, locked := m.pointee(container), m.locked
	if !gathers && !p.own {
		p.own, p.slot = true, vague
	}
	m.locked = true
	m.noteFill(p, n, what, given, gathers)
	m.locked = locked
}

// atomic stands for a call of sync/atomic, and returns the marks of its result.
func (m *machine) atomic(n *sketch.Node, method string, args []value) marks {
	p, given := m.pointee(args[0]), m.marksIn(args[1:]...)
	old, locked := m.observe(p, m.opaque()).marks, m.locked
	switch {
	case strings.HasPrefix(method, "Load"):
	case m.context.block != nil:
		m.locked = true
		m.noteFill(p, n, "an atomic "+method, given, strings.HasPrefix(method, "Add"))
		m.locked = locked
	case strings.HasPrefix(method, "Store") || strings.HasPrefix(method, "Swap"):
		p.cell.usage.clear(p.path)
	}
	return old
}

package trace

import (
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// What the standard library does, as far as the rules care. Names are as in [sketch.Name].
var (
	sources = map[string]Source{
		"time Now": Clock, "time Since": Clock, "time Until": Clock,
		"time After": Clock, "time Tick": Clock, "time NewTimer": Clock, "time NewTicker": Clock,
		"crypto/rand Int": Chance, "crypto/rand Text": Chance, "hash/maphash MakeSeed": Chance,
		"os Getpid": Process, "os Hostname": Process,
	}
	// A result of these packages depends on the arguments alone, which stay as they are.
	pure = []string{"cmp", "math", "math/bits", "math/cmplx", "math/rand", "math/rand/v2", "time", "hash/maphash"}
	// These read the elements of a slice, and keep no hold of it.
	readers = []string{
		"slices Clone", "slices Contains", "slices ContainsFunc", "slices Index", "slices IndexFunc", "slices Equal",
		"slices Min", "slices Max", "slices BinarySearch", "slices BinarySearchFunc", "slices Concat", "slices Values",
		"slices All", "slices Backward", "sort SearchInts", "sort SearchFloat64s",
		"fmt Sprint", "fmt Sprintf", "fmt Sprintln", "fmt Print", "fmt Printf", "fmt Println", "fmt Errorf",
	}
	// These write the elements of their first argument.
	writers = []string{
		"slices Sort", "slices SortFunc", "slices SortStableFunc", "slices Reverse", "slices Compact", "slices CompactFunc",
		"slices Delete", "slices DeleteFunc", "sort Ints", "sort Float64s", "sort Strings", "sort Slice", "sort SliceStable",
	}
	stoppers = []string{"Exit", "Goexit", "Fatal", "Fatalf", "Fatalln", "Panic", "Panicf", "Panicln", "FailNow", "Skip", "Skipf", "SkipNow"}
	// After a call with such a name, a thread may have the memory to itself.
	lockers = []string{"Lock", "TryLock", "Acquire", "TryAcquire", "CompareAndSwap", "Swap"}
)

func (m *machine) newCause(source Source, n *sketch.Node) *Cause {
	return &Cause{source, m.site(n), m.tick()}
}

func (m *machine) source(source Source, n *sketch.Node) value {
	v := m.opaque()
	v.cause, v.ranked = m.newCause(source, n), source == Rank || source == Process
	return v
}

// result moves v's cause to its contents, if it is a slice or a pointer.
func (m *machine) result(function string, v value) value {
	if function == "Perm" || function == "NewTimer" || function == "NewTicker" {
		return m.allocate(v, m.opaque())
	}
	return v
}

// libraryEffects does what a function whose code is not in view does to values and memory.
func (m *machine) libraryEffects(n *sketch.Node, path, member string, args []value) value {
	name, method := path+" "+member, member[strings.LastIndexByte(member, '.')+1:]
	random := path == "math/rand" || path == "math/rand/v2"
	switch {
	case sources[name] != "":
		return m.result(method, m.source(sources[name], n))
	case name == "math/rand Seed":
		m.seeded = true
	case random && member == method && !strings.HasPrefix(member, "New") && !m.seeded:
		m.unknownCall(n, args)
		return m.result(method, m.source(Chance, n))
	case random && strings.HasPrefix(member, "Rand.") && len(args) > 0:
		m.noteWrite(m.pointee(args[0]), n, member, marks{threaded: true})
		m.unknownCall(n, args[1:])
		v := m.opaque()
		v.cause = m.mix(args).cause
		return m.result(method, v)
	case slices.Contains(pure, path) && !strings.HasSuffix(member, "Func"):
		return m.pureCall(args)
	case path == "maps" && (member == "Keys" || member == "Values" || member == "All"):
		v := m.opaque()
		v.made = true
		return v
	case slices.Contains(stoppers, method) || path == "testing" && strings.HasPrefix(method, "Error"):
		if slices.Contains([]string{"os", "runtime", "log", "testing"}, path) {
			m.dead = true
		}
	case slices.Contains(writers, name) && len(args) > 0:
		m.noteWrite(m.elements(args[0]), n, path+"."+member, marks{})
	case slices.Contains(readers, name):
		for _, arg := range args {
			m.useRow(arg.at, n)
		}
		m.unknownCall(n, slices.DeleteFunc(slices.Clone(args), func(v value) bool { return v.fn == nil }))
		return m.opaque()
	case path == "sync/atomic" && !strings.HasPrefix(method, "Add") || slices.Contains(lockers, method):
		m.locked = true
	}
	return m.unknownCall(n, args)
}

func (m *machine) pureCall(args []value) value {
	var t taint
	for _, arg := range args {
		t = m.blend(t, m.whole(arg, 2))
	}
	return m.unknown(t)
}

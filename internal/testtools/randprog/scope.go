package randprog

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

type kind int

const (
	fixture kind = iota // the world or the trace
	integer
	float
	domain
	array
	lists
	reducer
	table // a Go slice of integers
	sums
	extremum
	scratch
	seed
)

// A span holds all values that an integer can take, both ends included.
type span struct{ lo, hi int }

// An extent is the length of an axis, and the variable that holds it.
type extent struct {
	n int
	v *variable
}

type variable struct {
	name, typ string
	kind      kind
	id        uint64
	home      *scope
	uniform   bool     // declared outside blocks
	mutable   bool     // statements may assign to it
	span      *span    // of an integer, or of the elements; nil if any
	axis      int      // for a thread's index, its axis plus one
	shape     []extent // of a domain, array, lists or table
	elem      string

	used  bool
	needs []*variable // what its declaration mentions
}

func (v *variable) use() {
	v.used = true
	for _, need := range v.needs {
		need.use()
	}
}

// interchangeable reports whether a program stays right with w in the place of v.
func (v *variable) interchangeable(w *variable) bool {
	return v.typ == w.typ && v.span == w.span && sameShape(v.shape, w.shape)
}

func sameShape(a, b []extent) bool {
	return slices.EqualFunc(a, b, func(x, y extent) bool { return x.n == y.n })
}

// How much of Go a block may use. Plain blocks are the ones that the optimizer
// does the most with, so they have to stay common.
const (
	plain = iota
	rich
	wild
)

// A setting is what a scope inherits from the one around it.
type setting struct {
	world, trace *variable
	checksum     *variable // a reducer that takes any integer
	threads      []extent  // the shape of the block's domain; nil outside blocks
	style        int
	depth        int  // of nested statements and helpers
	trips        int  // a bound on how often a thread, or the program, gets here
	risky        bool // an index may be out of range
	noSync       bool
	failing      bool // a thread may call Fail
	inScratch    bool // the thread's scratch space is in use
	inRow        bool
	inLib        bool
	prelude      *scope        // where the block stands, if code can still go before it
	counter      *variable     // the innermost loop's variable
	loops        []*variable   // labels of the loops around, in this function
	leave        func() string // writes a return statement
}

// A scope is a Go block that is being written.
type scope struct {
	*generator
	setting
	parent   *scope
	vars     []*variable
	lines    []line
	function bool     // the outermost scope of a function
	sealed   bool     // it does not assign to variables from outside
	lifting  *lifting // how variables from outside get in, if not by capture
}

// A line is dropped unless its condition, if any, holds in the end.
type line struct {
	text string
	only func() bool
}

func (s *scope) nested() *scope {
	inner := &scope{generator: s.generator, setting: s.setting, parent: s}
	inner.depth++
	return inner
}

func (s *scope) inBlock() bool { return s.threads != nil }

func (s *scope) printf(format string, args ...any) {
	s.lines = append(s.lines, line{text: fmt.Sprintf(format, args...)})
}

func (s *scope) printIfUsed(v *variable, format string, args ...any) {
	s.lines = append(s.lines, line{fmt.Sprintf(format, args...), func() bool { return v.used }})
}

func (s *scope) String() string {
	var text strings.Builder
	for _, l := range s.lines {
		if l.only == nil || l.only() {
			text.WriteString(l.text + "\n")
		}
	}
	return text.String()
}

func (s *scope) add(v *variable) *variable {
	v.home, v.uniform, v.id = s, !s.inBlock(), s.Uint64()
	s.vars = append(s.vars, v)
	return v
}

func (s *scope) addInteger(name string, values *span) *variable {
	return s.add(&variable{name: name, typ: "int", kind: integer, span: values})
}

// keep stops the compiler from calling v unused.
func (s *scope) keep(v *variable) {
	s.lines = append(s.lines, line{"_ = " + v.name, func() bool { return !v.used }})
}

// hostileNames are those that generated code is likely to want for itself.
var hostileNames = strings.Fields("rt par x t0 k0 ok err in out lo hi row idx halo site exec i j k make append clear new len min max true false")

// localName sometimes shadows a variable, a package or a builtin.
func (s *scope) localName(stem string) string {
	name, hostile := s.Word(hostileNames...), s.Percent(30)
	taken := s.lookup(name)
	switch {
	case !hostile, taken != nil && (s.function || taken.home == s):
		return s.fresh(stem)
	case types.Universe.Lookup(name) != nil && !s.inBlock() && s.Percent(85):
		return s.fresh(stem) // or else it would keep most blocks of the program batched
	case name == "par" && (!s.inBlock() || s.prelude == nil):
		return s.fresh(stem) // later declarations here need the package
	}
	return name
}

func (s *scope) lookup(name string) *variable {
	for ; s != nil; s = s.parent {
		for _, v := range s.vars {
			if v.name == name {
				return v
			}
		}
	}
	return nil
}

// pick returns a visible variable that fits, or nil. Each variable draws its
// own lot, so that leaving out one does not change the choice among the others.
func (s *scope) pick(fits func(*variable) bool) (best *variable) {
	roll := s.Uint64()
	for home := s; home != nil; home = home.parent {
		for _, v := range home.vars {
			if fits(v) && s.lookup(v.name) == v && (best == nil || mix(roll, v.id) > mix(roll, best.id)) {
				best = v
			}
		}
	}
	return best
}

func ofKind(k kind) func(*variable) bool { return func(v *variable) bool { return v.kind == k } }

// writable reports whether code here may assign to v. Expressions never do,
// since Go leaves the order of that and a read of v open.
func (s *scope) writable(v *variable) bool {
	for ; s != v.home; s = s.parent {
		if s.sealed {
			return false
		}
	}
	return v.mutable
}

// ref returns how code here names v.
func (s *scope) ref(v *variable) string {
	v.use()
	for ; s != v.home; s = s.parent {
		if s.lifting != nil {
			if name, lifted := s.lifting.ref(v); lifted {
				return name
			}
		}
	}
	return v.name
}

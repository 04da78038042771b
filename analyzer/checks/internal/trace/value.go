package trace

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A value is what is known of a Go value. Values that are == are the same at run time.
type value struct {
	number
	taint
	symbol *symbol // nil for a constant, and for a composite whose other parts are zero
	parts  *record
	typ    string // the dynamic type, if it has methods

	at      *place // where a pointer points, or the elements of a slice or map are
	hasRoom bool   // a slice that was cut short, so that append writes in place
	fn      *closure
	picks   picks // of a bool, or of a domain
	slot    slot  // of the place from which a thread read it
	made    bool  // an array or reducer that par was seen to make, or an iterator that maps made
}

// A taint is what a value passes on to those computed from it.
type taint struct {
	marks
	cause  *Cause // it evidently differs between ranks
	agreed bool   // it came from a message or a collective, so it may be how ranks come to agree
	spread spread
	failed bool // of a choice between paths: the first returns an error
	looped bool // of a choice between paths: it is whether a loop goes on
	aware  bool // a test of it may tell who has standard input, as with the size or the error of a read
	sent   bool // the result of a broadcast went into it
	binned bool // as a key or a quotient is, it is likely to be the same in several threads

	operands uint8 // which of a reducer's two operands went into it
	rounded  *Site // a float addition of both
}

// A spread says how a value goes with the threads of a block.
type spread uint8

const (
	common spread = iota // all of a rank's threads have the same
	unique               // no two have the same, as with the thread's index
	mixed
)

// picks says that a bool may be true, or false, in one thread alone.
type picks uint8

const (
	oneIfTrue picks = 1 << iota
	oneIfFalse
	first     // that thread is number 0
	everyRank // of a domain: it has one index on each rank
)

// A symbol is the identity of an unknown value.
type symbol struct {
	born    int
	family  *symbol // what it was computed from, step by step
	pointee *cell
	parts   map[string]*symbol
	guess   int64

	from  *place // where it was first read
	usage *usage // of its pointee, if that is known otherwise

	derivation derivation
	layout     *layout    // of a domain, an array or lists
	excludes   [2]rankSet // of a bool: the ranks on which it is not false, and not true
	extreme    bool       // of a reducer: it keeps the least or the greatest
}

// A record holds fields by name, and elements by their keys. It is never changed.
type record struct{ byKey map[string]value }

// anyElement stands for all the elements that a record does not list.
const anyElement = "#"

func elementKey(index value) string {
	if !index.constant() {
		return anyElement
	}
	return anyElement + strconv.FormatInt(index.n, 10)
}

func isElement(key string) bool { return strings.HasPrefix(key, anyElement) }

func constant(n int64) value { return value{number: number{n: n, exact: true}} }

func (v value) constant() bool {
	return v.exact && v.lanes == nil && v.symbol == nil && v.parts == nil
}

// asKey returns v as one that several threads are likely to have.
func (v value) asKey() value {
	v.binned, v.threaded = v.spread != common, v.spread != common
	return v
}

func (v value) zero() bool { return v.constant() && v.n == 0 }

func (m *machine) newSymbol(born int) *symbol {
	s := &symbol{born: born, guess: 101 + int64(m.tick())*7919%997}
	s.family = s
	return s
}

func (s *symbol) value(t taint) value { return value{number: number{n: s.guess}, symbol: s, taint: t} }

func (m *machine) unknown(t taint) value { return m.newSymbol(m.tick()).value(t) }

// opaque returns a value of which not even the ingredients are known.
func (m *machine) opaque() value {
	if m.context.block != nil {
		return m.unknown(taint{spread: mixed})
	}
	return m.unknown(taint{})
}

// varying returns why v differs between the ranks of the current job, or nil.
func (m *machine) varying(t taint) *Cause {
	if t.cause == nil || t.cause.born < m.context.start {
		return nil // ranks in one process share what came before them
	}
	return t.cause
}

// byRank reports whether a value may differ between the ranks by design.
func (m *machine) byRank(t taint) bool { return t.ranked || m.varying(t) != nil }

// blend returns the taint of something computed from two values.
func (m *machine) blend(a, b taint) taint {
	t := taint{marks: a.and(b.marks), cause: m.varying(a), operands: a.operands | b.operands, rounded: a.rounded}
	if other := m.varying(b); t.cause == nil || other != nil && other.born < t.cause.born {
		t.cause = other
	}
	if t.rounded == nil {
		t.rounded = b.rounded
	}
	if a.spread != common || b.spread != common {
		t.spread = mixed
	}
	t.binned = (a.binned || b.binned) && (a.binned || a.spread == common) && (b.binned || b.spread == common)
	t.looped, t.aware, t.sent = a.looped || b.looped, a.aware || b.aware, a.sent || b.sent
	t.agreed = t.cause == nil && (a.agreed || b.agreed)
	return t
}

// whole returns the taint of v, its parts, and what they point to.
func (m *machine) whole(v value, depth int) taint {
	t := v.taint
	if m.fuel--; depth == 0 {
		return t
	}
	for _, key := range v.keys() {
		t = m.blend(t, m.whole(v.parts.byKey[key], depth-1))
	}
	if p := v.target(); p != nil {
		t = m.blend(t, m.whole(m.read(p), depth-1))
	}
	return t
}

func (v value) keys() []string {
	if v.parts == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(v.parts.byKey))
}

// part returns a field or an element.
func (m *machine) part(v value, key string) value {
	if v.parts != nil {
		if p, ok := v.parts.byKey[key]; ok && key != anyElement {
			return p
		}
	}
	p := m.unlisted(v, key)
	if key == anyElement {
		for _, k := range v.keys() {
			if k != anyElement {
				p = m.joinValues(p, v.parts.byKey[k], taint{}, maxValueDepth)
			}
		}
	}
	return p
}

func (m *machine) unlisted(v value, key string) value {
	if v.parts != nil && isElement(key) {
		if p, ok := v.parts.byKey[anyElement]; ok {
			return m.blur(p, maxValueDepth)
		}
	}
	switch {
	case v.symbol == nil && key == anyElement:
		return m.unknown(v.taint) // zero, unless written through a pointer that was lost
	case v.symbol == nil:
		return constant(0)
	case key == anyElement:
		return m.newSymbol(v.symbol.born).value(v.taint)
	case v.symbol.parts == nil:
		v.symbol.parts = map[string]*symbol{}
	}
	if v.symbol.parts[key] == nil {
		v.symbol.parts[key] = m.newSymbol(v.symbol.born)
	}
	return v.symbol.parts[key].value(v.taint)
}

// with returns v with the part at the end of a path replaced. An unknown element
// stands for all: a loop that overwrites a slice leaves nothing of the old contents.
func (m *machine) with(v value, path []string, part value) value {
	if len(path) == 0 {
		return part
	}
	if len(path) > 1 {
		part = m.with(m.part(v, path[0]), path[1:], part)
	}
	byKey := map[string]value{}
	if v.parts != nil && path[0] != anyElement {
		maps.Copy(byKey, v.parts.byKey)
		m.fuel -= len(byKey) / 4
	}
	byKey[path[0]] = part
	v.parts = &record{byKey}
	return v
}

// withPart returns v with one entry of its record replaced, and all others as they are.
func (v value) withPart(key string, part value) value {
	byKey := map[string]value{}
	if v.parts != nil {
		if v.parts.byKey[key] == part {
			return v
		}
		maps.Copy(byKey, v.parts.byKey)
	}
	byKey[key] = part
	v.parts = &record{byKey}
	return v
}

// blur forgets the numbers in v, which is only one of several possible values.
func (m *machine) blur(v value, depth int) value {
	if m.fuel--; depth <= 0 {
		return m.unknown(v.taint)
	}
	s := m.newSymbol(m.tick())
	if v.symbol != nil {
		s.born, s.usage = v.symbol.born, v.symbol.usage
	}
	v.at, v.symbol, v.picks = v.target(), s, 0
	v.number = number{n: v.symbol.guess}
	if v.parts != nil {
		byKey := map[string]value{}
		for _, key := range v.keys() {
			byKey[key] = m.blur(v.parts.byKey[key], depth-1)
		}
		v.parts = &record{byKey}
	}
	return v
}

package trace

import (
	"maps"
	"slices"
)

// A usage says which parts of a cell threads have filled. It is kept beside the
// cell's value and is the same on all paths, so it also covers memory whose address
// is not known, such as the rows of a [][]T. A nil one is empty.
type usage struct {
	filled *partial
	parts  map[string]*usage // by the keys of a record, and by pointed
}

// pointed is the key for what a part points to.
const pointed = "*"

// at returns the usage of a part, which it makes if need be.
func (u *usage) at(path ...string) *usage {
	for _, key := range path {
		if isElement(key) && u.parts[anyElement] != nil {
			key = anyElement
		}
		if u.parts == nil {
			u.parts = map[string]*usage{}
		}
		if u.parts[key] == nil {
			u.parts[key] = new(usage)
		}
		u = u.parts[key]
	}
	return u
}

func (u *usage) keys() []string { return slices.Sorted(maps.Keys(u.parts)) }

// lookup calls f on the usage of each part that a path may name, or of the filled part that holds it.
func (u *usage) lookup(path []string, f func(*usage)) {
	switch {
	case u == nil:
	case len(path) == 0:
		f(u)
	case u.filled != nil:
		f(&usage{filled: u.filled})
	default:
		for _, key := range u.keys() {
			if key == path[0] || isElement(key) && isElement(path[0]) && (key == anyElement || path[0] == anyElement) {
				u.parts[key].lookup(path[1:], f)
			}
		}
	}
}

// each calls f on all that is filled in u and below it.
func (u *usage) each(f func(*partial)) {
	if u == nil {
		return
	}
	if u.filled != nil {
		f(u.filled)
	}
	for _, key := range u.keys() {
		u.parts[key].each(f)
	}
}

func (u *usage) empty() bool {
	empty := true
	u.each(func(*partial) { empty = false })
	return empty
}

// clear forgets what threads wrote to a part. One element of many changes nothing.
func (u *usage) clear(path []string) {
	switch {
	case u == nil:
	case len(path) == 0:
		*u = usage{}
	case path[0] == anyElement:
		for key, part := range u.parts {
			if isElement(key) {
				part.clear(path[1:])
			}
		}
	default:
		u.parts[path[0]].clear(path[1:])
	}
}

// usage returns that of a place, which it makes if need be.
func (p *place) usage() *usage {
	if p.cell.usage == nil {
		p.cell.usage = new(usage)
	}
	return p.cell.usage.at(p.path...)
}

// usage returns that of the memory to which v points, or nil if it has none yet.
func (v value) usage() (found *usage) {
	keep := func(u *usage) {
		if found.empty() {
			found = u
		}
	}
	if p := v.target(); p != nil {
		p.cell.usage.lookup(p.path, keep)
	} else if s := v.symbol; s != nil && s.usage != nil {
		return s.usage
	} else if s != nil && s.from != nil {
		s.from.cell.usage.lookup(s.from.path, func(u *usage) { keep(u.parts[pointed]) })
	}
	return found
}

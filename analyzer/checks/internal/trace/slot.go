package trace

import (
	"go/token"
	"math/bits"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A slot says how the subscripts on the way to a place go with a thread's indices.
type slot uint8

const (
	ownAxes slot = 1<<3 - 1 // a bit for each of the thread's indices that is a subscript as it is
	astray  slot = 1 << 3   // a subscript is evidently something else, as i+1 or a.Get(i) is
	vague   slot = 1 << 4   // a subscript may be either
)

// A derivation says how a number comes from a thread's indices, and from numbers that all threads have.
type derivation struct {
	axes  slot    // the indices that went into it
	index *symbol // the only one
	moved bool    // one had a constant added first
	entry bool    // or else, it is an entry of a list that the thread goes through
}

func (v value) derivation() derivation {
	if v.symbol == nil {
		return derivation{}
	}
	return v.symbol.derivation
}

// subscript returns the slot of one subscript.
func subscript(i value) slot {
	d := i.derivation()
	switch {
	case i.spread == common:
		return 0
	case d.index != nil && i.lanes == nil && i.n == d.index.guess:
		return d.axes
	case bits.OnesCount8(uint8(d.axes)) > 1 && !d.moved: // as in i*n+j
		return d.axes
	case d.axes != 0 || d.entry || i.binned:
		return astray
	}
	return vague
}

// startsTile reports whether i is where the thread's tile starts, so that a quotient may be the tile's number.
func (m *machine) startsTile(i value) bool {
	return m.context.over == knowledge.Tiles && subscript(i)&ownAxes != 0
}

// derive returns the derivation of x op y.
func derive(op token.Token, x, y value) derivation {
	a, b := x.derivation(), y.derivation()
	isIndex := a.index != nil && subscript(x) == a.axes
	if a.axes == 0 && x.spread != common || b.axes == 0 && y.spread != common || op == token.REM && isIndex { // i%n may well be i
		return derivation{}
	}
	d := derivation{axes: a.axes | b.axes, moved: a.moved || b.moved}
	if a.axes == 0 {
		d.index = b.index
	} else if b.axes == 0 {
		d.index = a.index
	}
	d.moved = d.moved || isIndex && (op == token.ADD || op == token.SUB) && y.constant() && y.n != 0
	return d
}

// A layout is what is known of how a domain is dealt to the ranks.
type layout struct {
	maker  string
	length int64 // or 0
}

func (a *layout) differs(b *layout) bool {
	return a != nil && b != nil && (a.maker != b.maker || a.length != b.length && a.length != 0 && b.length != 0)
}

func (v value) layout() *layout {
	if v.symbol == nil {
		return nil
	}
	return v.symbol.layout
}

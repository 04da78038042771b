// Package span owns closed-form index expressions: descriptions of what a
// block reads, from which any rank can work out what any other rank needs.
//
// An expression is evaluated for a whole box of threads at once, and gives a
// set that holds every index they can read. The set may hold more, but reader
// and owner compute the same one, so they agree without a message.
package span

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
)

// An Op says how a Node computes its values.
type Op uint8

// A, B and C are a node's operands, and K its constant.
const (
	Axis    Op = iota // the thread's index on axis K
	Nothing           // no value
	Const             // K
	Plus              // A + K, and so on
	Times
	Div
	Mod
	Shr
	Xor
	And
	Or
	Min
	Max
	Sum     // A + B
	Between // A to B inclusive
	IfBelow // B if A < K, else C
	IfAbove // B if A > K, else C
	IfEqual // B if A == K, else C
)

// A Ref names a node of a Pattern.
type Ref int32

// Every pattern starts with the three axes, at 0 to 2, and these.
const (
	None Ref = 3 + iota
	Zero
	builtIn
)

// A Node is one step of an expression.
type Node struct {
	Op      Op
	A, B, C Ref
	K       int
}

// A Read is one expression for each axis of an array.
type Read [3]Ref

// A Pattern is a set of reads of one array.
type Pattern struct {
	nodes []Node
	Reads []Read
	room  []stride // for the sets of Bounds, which do not outlast it
}

// Reset empties p, and keeps its memory.
func (p *Pattern) Reset() {
	p.Reads = p.Reads[:0]
	p.nodes = append(p.nodes[:0], Node{K: 0}, Node{K: 1}, Node{K: 2}, Node{Op: Nothing}, Node{Op: Const})
}

// Clone returns a pattern that outlasts p's Reset.
func (p *Pattern) Clone() Pattern {
	return Pattern{nodes: slices.Clone(p.nodes), Reads: slices.Clone(p.Reads)}
}

// Add adds a node.
func (p *Pattern) Add(n Node) Ref {
	p.nodes = append(p.nodes, n)
	return Ref(len(p.nodes) - 1)
}

// Digest is equal for patterns that were built alike.
func (p *Pattern) Digest() (d digest.Digest) {
	// A sum of digests that each have their place does not wait for one after the other.
	for k, n := range p.nodes[builtIn:] {
		d += digest.Digest(k).With(uint64(n.Op) | uint64(n.A)<<8 | uint64(n.B)<<26 | uint64(n.C)<<44).With(uint64(n.K))
	}
	for k, r := range p.Reads {
		d += (^digest.Digest(k)).With(uint64(r[0]) | uint64(r[1])<<18 | uint64(r[2])<<36)
	}
	return d
}

// Axes reports which of the thread's indices the reads depend on.
func (p *Pattern) Axes() (used [3]bool) {
	for _, r := range p.Reads {
		for _, ref := range r {
			p.markAxes(ref, &used)
		}
	}
	return used
}

// AxesOf is Axes for some expressions.
func (p *Pattern) AxesOf(refs ...Ref) (used [3]bool) {
	for _, ref := range refs {
		p.markAxes(ref, &used)
	}
	return used
}

// follows reports whether the values of an expression, and not just its conditions, depend on an axis.
func (p *Pattern) follows(ref Ref, axis int) bool {
	switch n := p.nodes[ref]; n.Op.operands() {
	case 0:
		return n.Op == Axis && n.K == axis
	case 1:
		return p.follows(n.A, axis)
	case 2:
		if n.Op == Between { // the product is at most twice a triangle
			return p.follows(n.A, axis) && p.follows(n.B, axis)
		}
		return p.follows(n.A, axis) || p.follows(n.B, axis)
	default:
		return p.follows(n.B, axis) || p.follows(n.C, axis)
	}
}

func (p *Pattern) markAxes(ref Ref, used *[3]bool) {
	n := p.nodes[ref]
	if n.Op == Axis {
		used[n.K] = true
	}
	for _, operand := range []Ref{n.A, n.B, n.C}[:n.Op.operands()] {
		p.markAxes(operand, used)
	}
}

func (op Op) operands() int {
	switch {
	case op <= Const:
		return 0
	case op < Sum:
		return 1
	case op < IfBelow:
		return 2
	}
	return 3
}

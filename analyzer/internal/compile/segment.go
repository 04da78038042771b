package compile

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A node is an element of the skeleton.
type node struct {
	segment    *segment // or else
	stmt       *ir.Stmt
	body, alts []*node
}

// A segment is code that every live thread runs, within one phase unless it is the worklist at the end.
type segment struct {
	stmts     []*ir.Stmt
	phases    bool // it has Syncs
	repeated  bool // by the skeleton
	endsPhase bool // a Sync comes straight after it
	after     *ir.Stmt
	class     *class
	parts     []*part
	requests  []*request // closed ones, and announcements of updates
}

// cut splits the body into nodes, and returns the segments in order.
func (c *compiler) cut() {
	c.segments = nil
	end := c.skeleton.end
	var last *class
	c.nodes, last = c.cutList(c.kernel.Body[:end], new(class), false, nil)
	if end < len(c.kernel.Body) {
		rest := &segment{stmts: c.kernel.Body[end:], phases: true, class: last}
		if n := len(c.nodes) - 1; n >= 0 && c.nodes[n].segment != nil {
			rest.stmts, rest.after = slices.Concat(c.nodes[n].segment.stmts, rest.stmts), c.nodes[n].segment.after
			c.nodes, c.segments = c.nodes[:n], c.segments[:len(c.segments)-1]
		} else if n >= 0 {
			rest.after = c.nodes[n].stmt
		}
		c.nodes, c.segments = append(c.nodes, &node{segment: rest}), append(c.segments, rest)
	}
}

func (c *compiler) cutList(list []*ir.Stmt, current *class, repeated bool, after *ir.Stmt) (nodes []*node, last *class) {
	var open *segment
	for _, s := range list {
		if !c.skeleton.stmts[s] {
			if open == nil {
				open = &segment{class: current, repeated: repeated, after: after}
				nodes, c.segments = append(nodes, &node{segment: open}), append(c.segments, open)
			}
			open.stmts = append(open.stmts, s)
			continue
		}
		n := &node{stmt: s}
		if open != nil && s.Kind != ir.Range && s.Defines() && !s.Init {
			nodes = slices.Insert(nodes, len(nodes)-1, n) // a new variable need not cut the segment
			continue
		}
		if open != nil {
			open.endsPhase = s.Kind == ir.Sync
		}
		nodes, open, after = append(nodes, n), nil, s
		switch s.Kind {
		case ir.Sync:
			current = new(class)
		case ir.If:
			var then, otherwise *class
			n.body, then = c.cutList(s.Body, current, repeated, s)
			n.alts, otherwise = c.cutList(s.Else, current, repeated, s)
			current = then.merge(otherwise)
		case ir.For, ir.Range:
			var end *class
			n.body, end = c.cutList(s.Body, current, true, s)
			current = current.merge(end)
		}
	}
	return nodes, current
}

// A class is the segments that may run in one phase.
type class struct {
	into *class
	use  map[*ir.Array]*usage

	alone    bool // it is one segment, which runs once in its phase
	inspects bool // an inspector may need some of its reads
}

func (k *class) root() *class {
	for k.into != nil {
		k = k.into
	}
	return k
}

func (k *class) merge(other *class) *class {
	if k, other = k.root(), other.root(); k != other {
		other.into = k
	}
	return k
}

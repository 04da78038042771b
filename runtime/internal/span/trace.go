package span

import "github.com/commopt/commopt/runtime/internal/layout"

// Trace returns an expression's value in a box of threads, whose indices are given, and shrinks
// the box until that is linear. It reports whether the threads have no value, and fails
// for an expression with a range or a jump.
func (p *Pattern) Trace(ref Ref, threads *[3]layout.Linear, box *layout.Extent) (v layout.Linear, none, ok bool) {
	t := tracing{Pattern: p, threads: threads, box: box}
	t.value(ref, &v)
	return v, t.none, !t.lost
}

type tracing struct {
	*Pattern
	threads    *[3]layout.Linear
	box        *layout.Extent
	none, lost bool
}

func (t *tracing) value(ref Ref, v *layout.Linear) {
	switch n := &t.nodes[ref]; {
	case n.K > huge || n.K < -huge || n.Op == Between:
		t.lost = true
	case n.Op == Axis:
		*v = t.threads[n.K]
	case n.Op == Nothing:
		t.none = true
	case n.Op == Const:
		*v = layout.Linear{First: n.K}
	default:
		if t.value(n.A, v); !t.none && !t.lost {
			t.apply(n, v)
		}
	}
}

// apply replaces the value of a node's first operand by the node's.
func (t *tracing) apply(n *Node, v *layout.Linear) {
	switch op, k := n.Op, n.K; {
	case op == Plus:
		v.First += k
	case op == Sum:
		var other layout.Linear
		t.value(n.B, &other)
		v.Add(&other, 1)
	case op == Times && v.Size() <= huge/max(k, -k, 1):
		v.Add(v, k-1)
	case op == IfBelow && t.below(v, k), op == IfAbove && !t.below(v, k+1), op == IfEqual && !t.below(v, k) && t.below(v, k+1):
		t.value(n.B, v)
	case op >= IfBelow:
		t.value(n.C, v)
	case op == Min && t.below(v, k+1), op == Max && !t.below(v, k):
	case op == Min, op == Max:
		*v = layout.Linear{First: k}
	case op == Mod && k != 0 && v.First >= 0:
		v.First %= k
		t.box.Keep(v, 0, max(k, -k)-1)
	case op == Mod && k != 0:
		v.First %= k
		t.box.Keep(v, 1-max(k, -k), 0)
	case op == And && k >= 0 && k&(k+1) == 0:
		v.First &= k
		t.box.Keep(v, 0, k)
	default:
		t.lost = true
	}
	if t.lost = t.lost || v.Size() > huge; !t.lost && (n.Op == Plus || n.Op == Sum || n.Op == Times) {
		t.box.Keep(v, -huge, huge)
	}
}

// below reports whether v < k, and keeps it so.
func (t *tracing) below(v *layout.Linear, k int) bool {
	if v.First < k {
		t.box.Keep(v, -huge, k-1)
	} else {
		t.box.Keep(v, k, huge)
	}
	return v.First < k
}

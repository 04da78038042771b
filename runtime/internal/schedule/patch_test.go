package schedule

import (
	"testing"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/span"
)

// The patches of a.Get((i+j)%n, j) are columns, whose order says little about which has an element.
func TestFindingAPatchAmongColumns(t *testing.T) {
	const n = 200
	l := layout.New(0, layout.Grid(2, n, n)...)
	var p span.Pattern
	p.Reset()
	p.Reads = []span.Read{{span.Zero, p.Add(span.Node{Op: span.Mod, A: p.Add(span.Node{Op: span.Sum, A: 1, B: 2}), K: n}), 2}}
	r, other := ClosedRoute(1, &p, l, l.Whole(), l), l.Coord(1)
	slots := make(map[int]bool)
	for i := range n / 2 {
		for j := range n {
			local := layout.Index{0, i, j}
			at, needed := r.patchAt(l, other, local), (n/2+i-j+n)%n < n/2
			if needed != (at != nil) || needed && !at.Has(local) {
				t.Fatalf("the element %v is in the patch %v", local, at)
			} else if needed {
				slots[at.slot(local)] = true
			}
		}
	}
	if indexed := r.patches[0].byElement.Len(); len(slots) != r.Size || indexed != r.Size {
		t.Errorf("of %d elements, %d are found and %d indexed", r.Size, len(slots), indexed)
	}
}

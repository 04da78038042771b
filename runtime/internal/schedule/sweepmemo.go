package schedule

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A laneMemo spares the planner a read that repeats itself: a.Get(i, k) along a
// row of threads, and a.Get(k, j) from one row to the next. It counts where a row
// is many runs or is found element by element, as on a cyclic layout.
type laneMemo struct {
	moves  bool         // with the last index, and then with no other
	pieces []knownPiece // if it moves, of the latest row; otherwise one
}

type knownPiece struct {
	from   layout.Index // with 0 on the axes that the read ignores
	asked  int
	at     place
	length int
	ok     bool
}

// newLaneMemo returns nil for a read that does not repeat itself over the runs.
func newLaneMemo(pattern *span.Pattern, read int, runs []layout.Run) *laneMemo {
	used := pattern.AxesOf(read)
	if len(runs) < 2 || used[2] && (used[0] || used[1] || sameRow(runs[0], runs[len(runs)-1])) {
		return nil
	}
	return &laneMemo{moves: used[2]}
}

func sameRow(a, b layout.Run) bool { return a.First[0] == b.First[0] && a.First[1] == b.First[1] }

// recall is trace and then locate, for the p.nth piece of a row.
func (p *planner) recall(k int, r layout.Run) (_ place, n int, ok bool) {
	m, nth, from, asked := p.memos[k], 0, layout.Index{r.First[0], r.First[1]}, 1
	if m.moves {
		nth, from, asked = p.nth, layout.Index{2: r.First[2]}, r.N
	}
	if nth >= len(m.pieces) {
		m.pieces = slices.Concat(m.pieces, make([]knownPiece, nth+1))
	}
	known := &m.pieces[nth]
	if known.asked != asked || known.from != from {
		one := r.Part(0, asked)
		if one.N, known.ok = p.trace(k, one); known.ok {
			known.at, one.N, known.ok = p.locate(k, one.N)
		}
		known.from, known.asked, known.length = from, asked, one.N
	}
	if !m.moves {
		return known.at, r.N, known.ok
	}
	return known.at, known.length, known.ok
}

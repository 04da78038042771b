package sweep

import "slices"

// A tile runs a block of rows and columns at a time. These sizes keep what a block needs in the caches.
const (
	// Elements that are not adjacent are first copied. There are enough rows to use the
	// lines of the cache that a transpose loads.
	packedRows, packedElements = 64, 8192
	// A tile at the rim finds its lines still loaded by the tile beside it.
	bandRows = 32
	// A panel is what some columns of threads all read, in each of their rows.
	panelColumns, panelRows, shortestPanel, longestPanel = 32, 8, 16, 1 << 14
	// Rows up to this length cost more to start than their elements do to copy.
	thinRow, foldedRun = 12, 768
)

// arrange decides in which blocks and passes a band's tiles run.
func (p *planner) arrange(b *band, alone bool) {
	tiles := p.tiles[b.lo:b.hi]
	if b.together = b.rows; len(tiles) > 1 {
		b.together = bandRows
	} else if p.Joined && !tiles[0].checked {
		p.join(b, &tiles[0], alone)
	}
	hasPanels := false
	for k := range tiles {
		t := &tiles[k]
		if t.columns, t.pass = min(t.first.N, LongestRun), atHand; p.Flat {
			t.columns = min(t.columns, foldedRun)
		}
		if t.checked {
			t.awaits, t.pass = 1<<len(p.needs)-1, checked
		} else if t.awaits != 0 {
			t.pass = awaiting
		}
		if p.InOrder {
			t.pass = atHand
		}
		b.passes, p.passes = b.passes|t.pass, p.passes|t.pass
		if places := p.placesOf(t); t.folded {
			b.together = foldedRun / t.columns
		} else if !p.InOrder && p.lap == 0 && b.rows >= panelRows && markPanels(places, t.columns) {
			t.columns, hasPanels = panelColumns, true
		} else if slices.ContainsFunc(places, func(at place) bool { return at.packs }) {
			b.together = min(b.together, max(packedRows, packedElements/8/t.columns))
			t.columns = min(t.columns, packedElements/b.together)
		}
		b.columns = max(b.columns, t.columns)
	}
	if hasPanels && !slices.ContainsFunc(tiles, p.packsRows) {
		b.together = b.rows
	}
	if p.InOrder && (len(tiles) > 1 || tiles[0].columns < tiles[0].first.N) {
		b.together = 1
	}
}

func (p *Plan) placesOf(t *tile) []place {
	if t.checked {
		return nil
	}
	return p.places[t.places:][:len(p.lanes)]
}

// packsRows reports whether what a tile copies grows with its rows.
func (p *Plan) packsRows(t tile) bool {
	return slices.ContainsFunc(p.placesOf(&t), func(at place) bool { return at.packs && at.Step[1] != 0 })
}

// markPanels has those windows copied that every row of threads reads alike, such as b[k, j]
// in a matrix product, and reports whether there are any.
func markPanels(places []place, columns int) (some bool) {
	for k := range places {
		at := &places[k]
		if n := at.reach[0] * at.reach[1]; columns > panelColumns && !at.updated && at.Step[1] == 0 && at.Step[2] == 1 && at.reach[2] == 1 && shortestPanel <= n && n <= longestPanel {
			at.packs, some = true, true
		}
	}
	return some
}

// join makes one run of a tile's rows, and then of its planes, if each continues the one before.
// Failing that it folds thin rows, whose elements are then copied a block at a time.
func (p *planner) join(b *band, t *tile, alone bool) {
	n, places := t.first.N, p.placesOf(t)
	adjoins := func(by step) bool {
		return by.offset == t.first.N && by.seq == t.first.N && by.flat == t.first.N*t.first.Step
	}
	breaks := func(at place, dim int) bool { return at.Step[dim] != t.first.N*at.Step[2] }
	continues := func(by step, dim int) bool {
		return !p.Flat && (n > 1 || len(places) == 0) && adjoins(by) && !slices.ContainsFunc(places, func(at place) bool { return breaks(at, dim) })
	}
	if continues(t.row, 1) {
		if t.first.N, b.rows, b.together = n*b.rows, 1, 1; alone && continues(t.plane, 0) {
			t.first.N, b.planes = t.first.N*b.planes, 1
		}
		return
	}
	if n > thinRow || b.rows == 1 || !adjoins(t.row) {
		return
	}
	needsCopy := func(k int) bool {
		l, at := p.lanes[k], places[k]
		if l.Window {
			return !p.Flat && breaks(at, 1) || l.Adjacent && at.Step[2] != 1
		}
		return breaks(at, 1) || l.moves && at.Step[2] != 1
	}
	for k, at := range places {
		if l := p.lanes[k]; needsCopy(k) && (l.Window || !l.moves || at.updated) {
			return
		}
	}
	for k := range places {
		places[k].packs = places[k].packs || needsCopy(k)
	}
	t.folded = true
}

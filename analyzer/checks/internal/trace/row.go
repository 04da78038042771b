package trace

import (
	"slices"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// A row is what a thread got from Row. The number in its cell says how it stands:
// 0 while its phase lasts, then stale, or else the time at which a path on which
// it is stale met one on which it is not.
type row struct {
	call  string
	site  *Site
	ended *Site
}

const stale = -1

func (m *machine) newRow(n *sketch.Node) value {
	v := m.received()
	if m.context.block != nil { // outside, it is a copy
		c := m.newCell(constant(0))
		c.row, v.at = &row{call: "Row", site: m.site(n)}, &place{cell: c}
		m.context.rows = append(m.context.rows, c)
	}
	return v
}

func (m *machine) endPhase(site *Site) {
	for _, c := range m.context.rows {
		if c.value.n != stale && !m.dead {
			c.row.ended = site
			m.set(c, constant(stale))
		}
	}
	m.fuel -= len(m.context.rows)
}

func (m *machine) joinRow(changed, other *change) value {
	if other != nil && other.after == changed.after {
		return changed.after
	}
	return constant(int64(m.tick()))
}

// useRow reports a read of a stale row. If it is stale only on some paths, a
// later condition may be what keeps those from here.
func (m *machine) useRow(p *place, n *sketch.Node) {
	if p != nil && p.cell.loan != nil {
		p = &place{cell: p.cell.loan}
	}
	if p == nil || p.cell.row == nil || p.cell.value.n == 0 || m.dead {
		return
	}
	if since := int(p.cell.value.n); since != stale && slices.ContainsFunc(m.conditions(since), func(g guard) bool { return !g.loop }) {
		return
	}
	r, site := p.cell.row, m.site(n)
	m.note(Fault{Kind: StaleRow, What: r.call, Site: site, At: site.seenFrom(r.site), Context: r.site, Also: r.ended}, r.site, r.ended)
}

package trace

import (
	"slices"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// A loan is what a thread got from a Scratch, or its line or tile. It goes stale as a row does,
// but has contents too, so how it stands is kept in a second cell.
type loan struct {
	lender value
	state  *cell
}

func (m *machine) newLoan(n *sketch.Node, lender, length value) value {
	v := m.allocate(constant(0), length)
	if m.context.block != nil {
		m.endLoans(m.site(n), func(l loan) bool { return l.lender.symbol != nil && l.lender.symbol == lender.symbol })
		m.lend(v, lender, m.site(n), "Make")
	}
	return v
}

// lend makes a new slice the thread's, until that ends or its lender lends another.
func (m *machine) lend(v, lender value, site *Site, call string) value {
	state := m.newCell(constant(0))
	state.row, v.at.cell.loan = &row{site: site, call: call}, state
	m.context.loans = append(m.context.loans, loan{lender, state})
	return v
}

// checkLent reports an access to the array whose lines or tiles the threads have.
// A test that all threads pass alike may be what tells two arrays apart.
func (m *machine) checkLent(n *sketch.Node, f callee, array value) {
	c := m.context
	if c.lent != nil && c.lent == array.symbol && !slices.ContainsFunc(m.conditions(c.born), func(g guard) bool { return !g.loop && g.cond.spread == common }) {
		m.noteInBlock(LentAccess, f.name, m.site(n))
	}
}

func (m *machine) endLoans(site *Site, ends func(loan) bool) {
	for _, l := range m.context.loans {
		if ends(l) && l.state.value.n != stale && !m.dead {
			l.state.row.ended = site
			m.set(l.state, constant(stale))
		}
	}
	m.fuel -= len(m.context.loans)
}

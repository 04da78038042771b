package trace

import (
	"math/bits"
	"slices"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// A process is a call of Run, whose ranks share the memory that is older than it.
type process struct {
	site  *Site
	lanes rankSet // of a job of about its size
	uses  map[usedAt][]use
}

// Uses of a cell can race only if the ranks have not waited for each other in between.
type usedAt struct {
	cell   *cell
	waited int
}

// A use is a read of shared memory, or a write by one rank.
type use struct {
	path  []string
	ranks rankSet
	write *Fault // what to report, if another rank reads it
}

// sharers returns the ranks that evidently reach one and the same p here, without taking turns.
func (m *machine) sharers(p *place) rankSet {
	c := m.context
	if c.process == nil || p.cell.born >= c.start || m.locked || m.dead || (p.ranked || p.own) && !p.inMap || m.alone() {
		return 0
	}
	ranks := m.guardRanks().and(m.remaining)
	if ranks.divided {
		return 0
	}
	return c.process.lanes &^ ranks.absent
}

// noteRankWrite looks at a write that every rank may make.
func (m *machine) noteRankWrite(p *place, n *sketch.Node, what string) {
	ranks := m.sharers(p)
	if ranks == 0 {
		return
	}
	site, run := m.site(n), m.context.process.site
	f := Fault{Kind: RanksWrite, What: what, Site: site, Context: run, Memory: Memory{Elements: p.inMap && (p.ranked || p.own)}}
	if bits.OnesCount32(uint32(ranks)) > 1 {
		m.note(f, run)
		return
	}
	f.Kind = RankRace
	m.noteUse(p, use{p.path, ranks, &f})
}

func (m *machine) noteRankRead(p *place) {
	if c := m.context; c.block == nil || !c.oneThread && !m.picked(c.born) {
		if ranks := m.sharers(p); ranks != 0 {
			m.noteUse(p, use{path: p.path, ranks: ranks})
		}
	}
}

func (m *machine) noteUse(p *place, this use) {
	run, at := m.context.process, usedAt{p.cell, m.waited}
	known := false
	for _, other := range run.uses[at] {
		if !slices.Equal(this.path, other.path) {
			continue
		}
		write, read := this, other
		if write.write == nil {
			write, read = other, this
		}
		if write.write != nil && read.write == nil && read.ranks&^write.ranks != 0 {
			m.note(*write.write, run.site)
		}
		known = known || this.write == nil && other.write == nil && this.ranks == other.ranks
	}
	if m.fuel -= len(run.uses[at]) / 8; !known {
		run.uses[at] = append(run.uses[at], this)
	}
}

// wait notes a call at which ranks may wait for each other.
func (m *machine) wait() { m.waited = m.tick() }

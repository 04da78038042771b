package trace

import (
	"go/token"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A context is the body of a job, a block, or code of which it is not known where it runs.
type context struct {
	born    int
	start   int // of the job, if its ranks share a process and so all that is older
	oneRank bool
	process *process // if the job is that of a Run
	floats  bool     // type parameters stand for floats

	outside *Site              // a call that shows the context to be no block
	waiting []func(sign *Site) // for such a call

	block     *Site
	body      *Site // stands for the code of the block's function
	oneThread bool  // per rank
	perRank   bool  // and each rank has one
	first     bool  // or only rank 0 has
	layout    *layout
	starter   string // the name of the call, which tells how many indices a thread has
	filled    map[*usage]bool
	rows      []*cell
	loans     []loan

	over      knowledge.Over
	lent      *symbol            // the array whose lines or tiles the threads get
	workspace map[*cell][]*touch // of such a block
}

// within runs body in another context.
func (m *machine) within(c *context, body func()) {
	outer, outside, locked := m.context, m.outside, m.locked
	m.context, m.outside, m.locked = c, c.outside, false
	body()
	m.concludeContext()
	m.context, m.outside, m.locked = outer, outside, locked
}

// passOutside notes a call that is never made in a block.
func (m *machine) passOutside(site *Site) {
	m.outside = site
	if m.context.outside == nil && !slices.ContainsFunc(m.conditions(m.context.born), func(g guard) bool { return !g.loop }) {
		m.context.outside = site
	}
}

// ifOutside calls f now or later, if the current code turns out to be outside blocks.
func (m *machine) ifOutside(f func(sign *Site)) {
	if m.outside != nil {
		f(m.outside)
	} else {
		m.context.waiting = append(m.context.waiting, f)
	}
}

func (m *machine) concludeContext() {
	if c := m.context; c.outside != nil {
		for _, f := range c.waiting {
			f(c.outside)
		}
	}
}

// inside returns a site that stands for the code of a function that n runs.
func (m *machine) inside(n *sketch.Node, body value) *Site {
	site := m.site(n)
	f := body.fn
	if f == nil || f.code == nil {
		return site
	}
	in := &Site{Node: f.code.Body, File: f.code.File, Caller: site, within: f.code}
	if f.outer != nil {
		in.within = f.outer.within
	}
	return in
}

// launch runs the body of Main, whose ranks are processes, or of Run.
func (m *machine) launch(n *sketch.Node, name string, args []value) {
	before, c, body := m.path, &context{start: m.context.start}, args[0]
	if name == "Run" && len(args) > 1 {
		c, body = &context{start: m.tick(), oneRank: args[0] == constant(1)}, args[1]
		c.process = &process{site: m.site(n), lanes: lanesOfJob(args[0]), uses: map[usedAt][]use{}}
	}
	m.launched = m.launched || name == "Main"
	c.born, c.outside = m.tick(), m.inside(n, body)
	m.within(c, func() { m.invoke(n, body, nil) })
	m.leave(before, c.born)
}

// block runs one thread, which stands for all. The threads stand for parts of over.
func (m *machine) block(n *sketch.Node, f callee, over, body value) {
	before := m.path
	c := &context{born: m.tick(), start: m.context.start, oneRank: m.context.oneRank, process: m.context.process,
		block: m.site(n), body: m.inside(n, body), over: f.Over, starter: strings.TrimSuffix(f.name, "Each"), filled: map[*usage]bool{},
		oneThread: over.picks != 0, perRank: over.picks&everyRank != 0, first: over.picks&first != 0}
	switch {
	case f.Over.Lends():
		c.lent, c.workspace = over.symbol, map[*cell][]*touch{}
	case f.Over != knowledge.Wavefront: // whose threads, like those of lines and tiles, have a layout of their own
		c.layout = over.layout()
	}
	m.within(c, func() {
		m.invoke(n, body, m.threadArguments(f))
		m.endPhase(c.block)
		m.endLoans(c.block, func(loan) bool { return true })
	})
	m.leave(before, c.born)
}

// threadArguments returns what a block's body is called with: an index for each axis, and then the thread's data.
func (m *machine) threadArguments(f callee) (args []value) {
	own, data := taint{spread: unique, marks: marks{threaded: true}}, taint{spread: mixed, binned: true, marks: marks{threaded: true}}
	if f.Over == knowledge.Elements {
		own = data // a row has many threads
	}
	for axis := range f.Axes {
		v := m.unknown(own)
		v.symbol.derivation = derivation{axes: 1 << axis, index: v.symbol}
		args = append(args, v)
	}
	switch f.Over {
	case knowledge.Elements:
		args = append(args, m.unknown(data))
	case knowledge.Entries:
		args = append(args, m.unknown(own), m.unknown(data))
	case knowledge.Lines, knowledge.Tiles:
		for k := 0; f.Over == knowledge.Tiles && f.Axes > 1 && k < f.Axes; k++ {
			args = append(args, m.opaque()) // a side of the tile
		}
		args = append(args, m.lend(m.allocate(m.unknown(data), m.unknown(taint{})), value{}, m.context.block, f.name))
	}
	return args
}

// leave goes on after a block or a job, and forgets the numbers that it wrote to older memory.
func (m *machine) leave(before path, born int) {
	if m.dead {
		m.resume(before)
	}
	for _, c := range m.changedSince(before.memory) {
		if c.born < born {
			m.set(c, m.settle(m.blur(c.value, maxValueDepth)))
		}
	}
	m.skips = before.skips
}

// settle clears the taint of a value that threads or ranks left behind. It may be any thread's.
func (m *machine) settle(v value) value {
	v.taint, v.slot = taint{spread: mixed, marks: marks{partial: v.partial, ambient: true}}, 0
	for _, key := range v.keys() {
		v.parts.byKey[key] = m.settle(v.parts.byKey[key]) // blur made the record
	}
	return v
}

func (m *machine) noteInBlock(kind Kind, what string, site *Site) {
	c := m.context
	m.note(Fault{Kind: kind, What: what, Site: site, At: site.seenFrom(c.body), Context: c.block}, c.ownCode(site))
}

// ownCode returns the last step within the block, on the way to a site, that is in this package.
func (c *context) ownCode(site *Site) *Site {
	for ; site != nil && site.Node != c.block.Node; site = site.Caller {
		if !site.foreign() {
			return site
		}
	}
	return nil
}

// shared reports whether the threads of the current block have one such cell between them.
func (m *machine) shared(c *cell) bool { return m.context.block != nil && c.born < m.context.born }

// noteWrite looks at a write of something that has these marks.
func (m *machine) noteWrite(p *place, n *sketch.Node, what string, v marks) {
	c := m.context
	if p.cell.loan != nil {
		m.useRow(p, n)
	}
	if r := p.cell.row; r != nil {
		site := m.site(n)
		m.note(Fault{Kind: RowWrite, What: what, Site: site, At: site.seenFrom(r.site), Context: r.site}, r.site)
		return
	}
	if c.block == nil || c.perRank && !m.divided() || p.own && p.inMap && !c.oneThread && !m.picked(c.born) {
		m.noteRankWrite(p, n, what)
	}
	if !m.shared(p.cell) {
		return
	}
	switch {
	case p.own && (!p.binned || !accumulates(n)) || c.oneThread || m.locked || m.picked(c.born):
		m.noteFill(p, n, what, v, accumulates(n))
	case m.writeWorkspace(p, n, what, v):
	case p.indexed && m.divided():
		m.noteFill(p, n, what, v, accumulates(n))
	default:
		m.noteSharedWrite(m.sharedWrite(p, n, what))
	}
}

func (m *machine) sharedWrite(p *place, n *sketch.Node, what string) Fault {
	site, memory := m.site(n), Memory{what, slices.ContainsFunc(p.path, isElement) && p.indexed, accumulates(n), p.own}
	return Fault{Kind: SharedWrite, What: what, Site: site, Context: m.context.block, Memory: memory}
}

func (m *machine) noteSharedWrite(f Fault) { m.note(f, m.context.ownCode(f.Site)) }

// divided reports whether the threads may have divided some elements among them by a test.
func (m *machine) divided() bool {
	return slices.ContainsFunc(m.conditions(m.context.born), func(g guard) bool { return !g.loop && g.cond.spread != common })
}

// accumulates reports whether n is like x += y or x = append(x, y).
func accumulates(n *sketch.Node) bool {
	return n.Op == sketch.Assign && n.Tok != token.DEFINE && (n.Tok != token.ASSIGN || n.Kids[1].Contains(n.Kids[0]))
}

package dryrun

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/checks/internal/dryrun/shape"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A group is what the ranks of a communicator share.
type group struct {
	members  []int      // the job's rank for each of its own
	arrivals []*arrival // at its next collective, by its own ranks
}

func newGroup(members []int) *group { return &group{members, make([]*arrival, len(members))} }

// An arrival is one rank's call of a collective.
type arrival struct {
	*commCall
	owner      *process
	sent, into slice
	contents   []*cell
	posted     clock
	round      *round // nil until all have arrived
}

type round struct {
	arrivals []*arrival
	result   unknown          // stands for what all ranks get
	groups   map[value]*group // of Dup and Split, by color
}

// family names the collectives that can stand for each other.
func (a *arrival) family() string { return strings.TrimSuffix(a.name, "v") }

// rootArg returns nil if the collective has no root.
func (a *arrival) rootArg() value {
	if a.Root == 0 {
		return nil
	}
	return a.args[a.Root]
}

// sendsAndReceives says which of the call's buffers this rank is known to use.
func (a *arrival) sendsAndReceives() (sends, receives bool) {
	root, rank := a.rootArg(), a.comm.rank
	switch isRoot, isOther := root == rank, isConstant(root) && isConstant(rank) && root != rank; {
	case a.Is(knowledge.FromRoot) && a.Send == a.Recv:
		return !isOther, isOther
	case a.Is(knowledge.FromRoot):
		return isRoot, true
	case a.Is(knowledge.ToRoot):
		return true, isRoot
	case a.name == "Exscan":
		return true, rank != int64(0)
	}
	return a.Send != 0, a.Recv != 0
}

func (p *process) collective(c *commCall) value {
	a := &arrival{commCall: c, owner: p}
	if c.Send != 0 {
		a.sent, a.into = p.asSlice(c.args[c.Send]), p.asSlice(c.args[c.Recv])
	}
	if p.job.solo {
		return p.collectiveAlone(a)
	}
	if root, known := a.rootArg().(int64); known && !p.inRange(c, root, nil, false) {
		return null{}
	}
	if c.Send != 0 {
		a.contents = p.contents(a.sent)
	}
	p.clock.tick(p.id)
	a.posted = slices.Clone(p.clock)
	p.job.arrive(a)
	p.await(&wait{site: c.site, arrival: a})
	for _, other := range a.round.arrivals {
		if a.hears(other) {
			p.clock.join(other.posted)
		}
	}
	if c.name == "Dup" || c.name == "Split" {
		return p.succeed(c.fn.Signature, p.derive(a))
	} else if c.Recv != 0 {
		p.collect(a)
	}
	return null{}
}

// hears reports whether a cannot return before the other has begun.
func (a *arrival) hears(other *arrival) bool {
	root := a.rootArg()
	switch {
	case a.name == "Dup":
		return other.comm.rank == int64(0)
	case a.Is(knowledge.FromRoot):
		return isUnknown(root) || other.comm.rank == root
	case a.Is(knowledge.ToRoot):
		return isUnknown(root) || a.comm.rank == root
	case a.Is(knowledge.Prefix):
		return other.comm.rank.(int64) < a.comm.rank.(int64)
	}
	return true
}

// collect stores what a rank gets from a collective.
func (p *process) collect(a *arrival) {
	root, rooted := a.rootArg().(int64)
	if _, receives := a.sendsAndReceives(); rooted && !receives {
		return
	}
	cells, short := p.cells(a.into)
	switch {
	case a.name == "Bcast" && rooted && a.round.arrivals[root].contents != nil:
		for _, c := range a.round.arrivals[root].contents {
			share(c)
		}
		p.fill(a.into, a.round.arrivals[root].contents)
	case short && a.Differs == "":
		for i, c := range cells {
			p.write(c, p.terms.Part(a.round.result, int64(i)))
		}
	default:
		p.fill(a.into, nil)
	}
}

func share(c *cell) {
	if c.origin != nil {
		c.origin.Share()
	}
	for _, part := range c.parts {
		share(part)
	}
}

// derive returns the communicator that Dup or Split makes.
func (p *process) derive(a *arrival) value {
	ballot := func(a *arrival) (color, key int64, known bool) {
		if a.name == "Dup" {
			return 0, 0, true
		}
		color, colored := a.args[1].(int64)
		key, keyed := a.args[2].(int64)
		return color, key, colored && keyed
	}
	color, _, _ := ballot(a)
	var fellows []*arrival
	for _, other := range a.round.arrivals {
		if theirs, _, known := ballot(other); !known {
			return p.volatile()
		} else if theirs == color {
			fellows = append(fellows, other)
		}
	}
	if color < 0 {
		return null{}
	}
	slices.SortStableFunc(fellows, func(a, b *arrival) int {
		_, x, _ := ballot(a)
		_, y, _ := ballot(b)
		return cmp.Compare(x, y)
	})
	if a.round.groups[color] == nil {
		var members []int
		for _, fellow := range fellows {
			members = append(members, fellow.owner.id)
		}
		a.round.groups[color] = newGroup(members)
	}
	return &communicator{group: a.round.groups[color], rank: int64(slices.Index(fellows, a)), size: int64(len(fellows))}
}

func (j *job) arrive(a *arrival) {
	g := a.comm.group
	for _, other := range g.arrivals {
		if other == nil {
			continue
		}
		if f := j.disagreement(other, a); f != nil {
			j.disputes = append(j.disputes, f)
			j.confused = true
			break
		}
	}
	if f := misfit(a); f != nil {
		j.disputes = append(j.disputes, f)
	}
	if g.arrivals[a.comm.rank.(int64)] = a; slices.Contains(g.arrivals, nil) {
		return
	}
	r := &round{arrivals: g.arrivals, result: j.terms.Fresh(), groups: map[value]*group{}}
	r.result.Share()
	for _, each := range r.arrivals {
		each.round = r
	}
	g.arrivals = make([]*arrival, len(g.members))
	j.progress++
}

// block returns the length that must be the same on all ranks, if there is one.
func (a *arrival) block() value {
	if a.name == "Scatter" {
		return a.into.len
	} else if a.name == a.family() {
		return a.sent.len
	}
	return nil
}

// operator returns the name of one of comm's own operators, or "".
func (a *arrival) operator() string {
	if op, ok := a.args[a.Op].(*closure); ok && shape.Package(op.fn) == knowledge.Comm {
		return declaredName(op.fn)
	}
	return ""
}

func (j *job) disagreement(a, b *arrival) *fault {
	differ := func(x, y value) bool { return isConstant(x) && isConstant(y) && x != y }
	report := func(kind Kind, what string, x, y any) *fault {
		return newFault(kind, a.site, "the ranks disagree on the %s of %s: rank %d passes %v and rank %d passes %v: pass the same on every rank",
			what, a.name, a.owner.id, x, b.owner.id, y)
	}
	var f *fault
	switch x, y := a.element(0), b.element(0); {
	case a.family() != b.family():
		if b.owner.visited[a.site] && !a.owner.visited[b.site] { // blame the call that only one of them makes
			a, b = b, a
		}
		f = newFault(LoneCollective, a.site, "on %s, rank %d calls %s where rank %d calls %s: make the same collective calls on every rank, in the same order",
			ranks(j.size), a.owner.id, a.name, b.owner.id, b.name)
	case differ(a.rootArg(), b.rootArg()):
		f = report(Mismatch, "root", a.rootArg(), b.rootArg())
	case x != nil && y != nil && !types.Identical(x, y):
		f = report(Mismatch, "element type", j.code.typeName(x), j.code.typeName(y))
	case differ(a.block(), b.block()):
		f = report(Mismatch, "length", a.block(), b.block())
	case a.operator() != "" && b.operator() != "" && a.operator() != b.operator():
		f = report(Mismatch, "operator", a.operator(), b.operator())
	default:
		return nil
	}
	return f.see(b.site, "rank %d makes this call", b.owner.id)
}

// misfit compares the lengths of a call's own two buffers.
func misfit(a *arrival) *fault {
	sent, counted := a.sent.len.(int64)
	room, bounded := a.into.len.(int64)
	if sends, receives := a.sendsAndReceives(); !counted || !bounded || !sends || !receives || a.name != a.family() {
		return nil
	}
	size := a.comm.size.(int64)
	name, has, needs, rule := "recv", room, sent, "as long as send"
	switch a.name {
	case "Gather", "Allgather":
		needs, rule = sent*size, "Size() times as long as send"
	case "Scatter":
		name, has, needs, rule = "send", sent, room*size, "Size() times as long as recv"
	}
	if has == needs {
		return nil
	}
	return newFault(Mismatch, a.site, "on %s, the %s of rank %d's %s has length %d and needs %d: make it %s",
		ranks(int(size)), name, a.owner.id, a.name, has, needs, rule)
}

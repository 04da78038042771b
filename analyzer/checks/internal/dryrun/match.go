package dryrun

import (
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A mailbox is a rank's part in matching.
type mailbox struct {
	posted    []*transfer // receives and probes without a message
	arrived   []*transfer // messages without a receive
	wildcards []*transfer // the latest receives that took a message from any rank
	taken     []*transfer // the latest messages that were received
	last      *transfer
	clock     clock

	polls, polledAt int
	excused         bool // all ranks have agreed on the next gap
}

// remembered bounds the history in which races are looked for.
const remembered = 64

func remember(list []*transfer, t *transfer) []*transfer {
	return append(list[max(0, len(list)-remembered):], t)
}

// A clock is a vector clock: for each rank, its last event that is sure to have
// happened, whatever the buffering and the timing.
type clock []int

func (c clock) tick(id int) int {
	c[id]++
	return c[id]
}

func (c clock) join(other clock) {
	for i := range c {
		c[i] = max(c[i], other[i])
	}
}

// follows reports whether t starts only after the other's owner has seen it complete.
func (t *transfer) follows(other *transfer) bool {
	return other.seen > 0 && t.posted[other.owner.id] >= other.seen
}

func (p *process) post(t *transfer) {
	j := p.job
	if j.solo || !p.inRange(t.commCall, t.peer.(int64), t.tag, !t.sends) {
		t.released = true
		return
	}
	p.clock.tick(p.id)
	t.posted, t.released = slices.Clone(p.clock), t.name == "Bsend"
	if last := p.last; last != nil {
		last.next = t
		if last.sends != t.sends && last.buffer.array != nil && t.buffer.array != nil && !p.apart(last.buffer, t.buffer) {
			p.code.aliased[last.site.instr] = true
		}
	}
	p.last = t
	if t.sends {
		t.contents = p.contents(t.buffer)
		p.deliver(t, j.processes[t.peers()[0]])
		return
	}
	p.spend(len(p.arrived))
	if i := slices.IndexFunc(p.arrived, func(m *transfer) bool { return j.fits(m, t) }); i < 0 {
		p.posted = append(p.posted, t)
	} else if j.pair(p.arrived[i], t) {
		p.arrived = slices.Delete(p.arrived, i, i+1)
	}
}

func (p *process) deliver(m *transfer, to *process) {
	p.spend(len(to.posted))
	for i := 0; i < len(to.posted); {
		r := to.posted[i]
		if !p.job.fits(m, r) {
			i++
			continue
		}
		if to.posted = slices.Delete(to.posted, i, i+1); p.job.pair(m, r) {
			return
		}
	}
	to.arrived = append(to.arrived, m)
}

// fits reports whether a receive can take a message that was sent to its rank.
func (j *job) fits(m, r *transfer) bool {
	if m.comm.group != r.comm.group || r.peer != wildcard && r.peer != m.comm.rank {
		return false
	}
	if j.race != nil && j.race.receiver == r.owner.id && r.posted != nil && j.race.posted == r.posted[r.owner.id] && j.race.winner != m.owner.id {
		return false
	}
	if r.tag == wildcard || r.tag == m.tag {
		return true
	}
	j.confused = j.confused || isUnknown(j.terms.Sub(m.tag, r.tag))
	return false
}

// pair matches a message with a receive or a probe, and reports whether it is used up.
func (j *job) pair(m, r *transfer) bool {
	j.checkContents(m, r)
	if r.match = m; r.Role == knowledge.Probe {
		m.probed = true
		j.matched[r.site]++
		return false
	}
	m.match = r
	j.checkReady(m, r)
	j.checkRace(m, r)
	j.progress++
	j.matched[m.site]++
	j.matched[r.site]++
	if r.owner.taken = remember(r.owner.taken, m); r.peer == wildcard || r.tag == wildcard {
		r.owner.wildcards = remember(r.owner.wildcards, r)
	}
	return true
}

func (j *job) checkContents(m, r *transfer) {
	sent, counted := m.buffer.len.(int64)
	room, bounded := r.buffer.len.(int64)
	var f *fault
	switch {
	case m.element != nil && r.element != nil && !types.Identical(m.element, r.element):
		f = newFault(Mismatch, r.site, "%s expects %s, and the message that it gets holds %s: use one element type on both sides, or give the messages different tags",
			r.title(), j.code.typeName(r.element), j.code.typeName(m.element))
		j.confused = j.confused || j.code.expects(r.site, "ErrType")
	case counted && bounded && sent > room:
		f = newFault(Mismatch, r.site, "%s has room for %d of the %d elements that it gets: make the buffer longer, or use RecvNew", r.title(), room, sent)
		j.confused = j.confused || j.code.expects(r.site, "ErrTruncated")
	default:
		return
	}
	if !j.confused {
		j.clashes = append(j.clashes, clash{f.see(m.site, "rank %d sends the message here", m.owner.id), m, r, j.matched[m.site]+j.matched[r.site] == 0})
	}
}

func (j *job) checkReady(m, r *transfer) {
	if m.name == "Rsend" && m.posted[r.owner.id] < r.posted[r.owner.id] && !j.confused {
		j.races = append(j.races, newFault(ReadySend, m.site,
			"nothing ensures that the receive is posted before %s: use Send, or post an Irecv and then tell the sender, by a message or a Barrier", m.title()).
			see(r.site, "rank %d posts the receive here", r.owner.id))
	}
}

// A race says that the receive which a rank posts at some time takes another rank's message.
type race struct{ receiver, posted, winner int }

// checkRace looks for an earlier wildcard that, with other timing, takes the
// message that r gets, and leaves one that r cannot take.
func (j *job) checkRace(m, r *transfer) {
	if m.probed || j.confused || len(j.races) >= maxRaces {
		return
	}
	p := r.owner
	for _, w := range p.wildcards {
		rival := w.match
		if w.posted[p.id] > r.posted[p.id] || rival.owner == m.owner || m.follows(w) || rival.synchronous() && m.follows(rival) ||
			!j.fits(m, w) || j.fits(rival, r) {
			continue
		}
		*j.fuel -= len(p.taken) + len(p.arrived)
		// An earlier message from the same sender would be taken in m's place.
		shielded := slices.ContainsFunc(slices.Concat(p.taken, p.arrived), func(e *transfer) bool {
			return e.owner == m.owner && e.posted[e.owner.id] < m.posted[m.owner.id] && j.fits(e, w) &&
				(e.match == nil || e.match.posted[p.id] > w.posted[p.id])
		})
		if !shielded {
			f := theft(w, m, r)
			f.race = &race{p.id, w.posted[p.id], m.owner.id}
			j.races = append(j.races, f)
			return
		}
	}
}

func theft(w, m, r *transfer) *fault {
	return newFault(Wildcard, w.site, "%s can take the message that its later %s %v needs: name the source and the tag here, or give the two messages different tags",
		w.title(), r.name, r).
		see(r.site, "this receive is then left waiting").see(m.site, "rank %d sends the message here", m.owner.id)
}

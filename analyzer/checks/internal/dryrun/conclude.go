package dryrun

import (
	"fmt"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// conclude turns a run's evidence into faults. A run that is not the whole of a
// job, or rests on doubtful guesses, may have missed messages: it shows only
// faults of which both sides are in sight. searched says that the other outcomes
// of its guesses have all been tried.
func (j *job) conclude(searched bool) {
	// A part of a job in which a rank waits for itself is not meant for that rank.
	selfish := func(c cycle) bool { return len(c) == 1 }
	if !j.root.isJob() && (selfish(j.deadlock) || slices.ContainsFunc(j.buffered, selfish)) {
		j.failed = true
	}
	if j.failed {
		return
	}
	loose := j.presumed || j.lopsided() > 0 || !searched
	whole := j.root.isJob() && !j.skipped && !loose
	if j.troubled = len(j.strays) > 0; j.troubled {
		for _, at := range j.strayOrder {
			if !j.presumed && (j.root.isJob() || j.matched[at] > 0) {
				j.faults = append(j.faults, j.strays[at])
			}
		}
		return
	}
	j.troubled = j.stalled || len(j.clashes)+len(j.disputes) > 0 || j.leftover() != nil
	if j.lopsided() > 1 {
		j.troubled = j.troubled || len(j.buffered) > 0
		return
	}
	if f := j.mainFault(whole); f != nil {
		j.faults = append(j.faults, f)
		if f.kind != Mismatch {
			return
		}
	}
	for _, c := range j.buffered {
		if whole && !j.troubled && !j.confused || c.confirmed() && !j.stalled {
			f := j.cycleFault(Buffering, c)
			f.anySize = c.confirmed() && !j.troubled
			j.faults, j.troubled = append(j.faults, f), j.troubled || !f.anySize
		}
	}
	if !j.troubled && !slices.ContainsFunc(j.processes, func(p *process) bool { return p.ordersUnseen }) {
		for _, f := range j.races {
			if f.kind == ReadySend || !j.presumed {
				f.anySize = true
				j.faults = append(j.faults, f)
			}
		}
	}
}

// mainFault returns the likeliest cause of a run's trouble, from which the rest may follow.
func (j *job) mainFault(whole bool) *fault {
	for _, c := range j.clashes {
		if whole || c.first && j.twoSided(c.message, c.receive) {
			return c.fault
		}
	}
	if len(j.disputes) > 0 {
		if j.lopsided() > 0 && j.countedLaps {
			return nil
		}
		return j.disputes[0]
	}
	if j.confused {
		return nil
	}
	if f := j.findTheft(); f != nil && (whole || j.count(finished) == j.size && !j.presumed) {
		return f
	}
	if f := j.nearMiss(whole); f != nil {
		return f
	}
	clean := j.count(finished) == j.size && j.leftover() == nil && j.starved == nil &&
		!slices.ContainsFunc(j.processes, func(p *process) bool { return len(p.posted) > 0 })
	if j.deadlock != nil && j.deadlock.confirmed() && (!j.skipped || clean) {
		return j.cycleFault(Deadlock, j.deadlock)
	}
	if !whole {
		return nil
	}
	for _, t := range append(j.deadlock.transfers(), j.starved) {
		if t != nil && t.match == nil && (t == j.starved || j.processes[t.peers()[0]].state == finished) {
			return j.unmatched(t)
		}
	}
	if j.deadlock != nil {
		return j.cycleFault(Deadlock, j.deadlock)
	} else if m := j.leftover(); m != nil {
		return j.unmatched(m)
	}
	return nil
}

// twoSided reports whether the two calls are sure to be meant for each other. In
// a part of a job they may instead be one side of a conversation, if one rank
// makes both.
func (j *job) twoSided(m, r *transfer) bool { return j.root.isJob() || !m.owner.visited[r.site] }

// leftover returns a message that its rank has finished without receiving.
func (j *job) leftover() *transfer {
	for _, p := range j.processes {
		if p.state == finished && len(p.arrived) > 0 {
			return p.arrived[0]
		}
	}
	return nil
}

// findTheft looks for a receive that starves because a wildcard took its message,
// while another that the wildcard could have taken is left over.
func (j *job) findTheft() *fault {
	for _, p := range j.processes {
		for _, r := range p.posted[:min(len(p.posted), remembered)] {
			for _, w := range slices.Backward(p.wildcards) {
				spare := func(m *transfer) bool { return j.fits(m, w) }
				if r.released && w.posted[p.id] < r.posted[p.id] && j.fits(w.match, r) && slices.ContainsFunc(p.arrived, spare) {
					f := theft(w, w.match, r)
					f.anySize = j.count(finished) == j.size && len(p.posted) == len(p.arrived)
					return f
				}
			}
		}
	}
	return nil
}

// nearMiss looks for a receive and a message that are both left over, and differ
// in one part of the envelope.
func (j *job) nearMiss(whole bool) *fault {
	for _, p := range j.processes {
		for _, r := range p.posted[:min(len(p.posted), remembered)] {
			for _, m := range p.arrived[:min(len(p.arrived), remembered)] {
				sure := whole && (r == j.starved || slices.Contains(j.deadlock.transfers(), r)) ||
					p.state == finished && (whole || j.matched[m.site]+j.matched[r.site] == 0 && j.twoSided(m, r))
				if !r.released || !sure {
					continue
				}
				source, tag := slices.Contains(r.peers(), m.owner.id), r.tag == wildcard || r.tag == m.tag
				var differs string
				switch same := m.comm.group == r.comm.group; {
				case source && same:
					differs = "tag"
				case source && tag:
					differs = "communicator"
				case tag && same && whole:
					differs = "source"
				default:
					continue
				}
				return newFault(Unmatched, r.site, "on %s, no send matches %s; %s, which nothing receives, differs in its %s: make the two agree",
					ranks(j.size), r.title(), m.title(), differs).see(m.site, "rank %d sends that message here", m.owner.id)
			}
		}
	}
	return nil
}

func (j *job) unmatched(t *transfer) *fault {
	f := newFault(Unmatched, t.site, "on %s, no send matches %s: send the message, or do not wait for it", ranks(j.size), t.title())
	if t.sends {
		f = newFault(Unmatched, t.site, "on %s, no receive matches %s: receive the message, or do not send it", ranks(j.size), t.title())
	}
	if peer := j.processes[t.peers()[0]]; peer.state == finished && t.peer != wildcard {
		f.seeEnd(peer)
	}
	return f
}

func (j *job) cycleFault(kind Kind, c cycle) *fault {
	culprit := c.culprit()
	start := slices.Index(c, culprit)
	c = slices.Concat(c[start:], c[:start])
	var steps []string
	for _, l := range c[:min(len(c), 4)] {
		steps = append(steps, l.String())
	}
	if len(c) > len(steps) {
		steps = append(steps, "and so on")
	}
	waiting := "each waits for the next"
	if len(c) == 1 {
		waiting = "a rank waits for itself"
	} else if len(c) == 2 {
		waiting = "two wait for each other"
	}
	story := fmt.Sprintf("on %s, %s (%s)", ranks(j.size), waiting, strings.Join(steps, "; "))
	f := newFault(kind, culprit.wait.site, "this call deadlocks: %s: %s", story, c.advice())
	if kind == Buffering {
		f.message = fmt.Sprintf("this send relies on buffering, and hangs above the eager limit: %s: %s", story, c.advice())
	}
	for _, l := range c {
		f.see(l.wait.site, "rank %d waits here", l.owner.id)
	}
	if t := culprit.transfer; t != nil && t.match != nil {
		f.see(t.site, "the transfer starts here").see(t.match.site, "rank %d would match it here", t.match.owner.id)
		if next := t.next; next != nil && next.sends != t.sends && slices.Contains(c.transfers(), next.match) {
			f.partner = next.site
		}
	}
	return f
}

func (l link) String() string {
	if t := l.transfer; t != nil && t.sends {
		return fmt.Sprintf("rank %d sends %v", l.owner.id, t)
	} else if t != nil {
		return fmt.Sprintf("rank %d receives %v", l.owner.id, t)
	}
	return fmt.Sprintf("rank %d is in %s", l.owner.id, l.wait.arrival.name)
}

func (c cycle) advice() string {
	transfers := c.transfers()
	sends := slices.ContainsFunc(transfers, func(t *transfer) bool { return t.sends })
	receives := slices.ContainsFunc(transfers, func(t *transfer) bool { return !t.sends })
	switch {
	case len(transfers) == 0:
		return "call the collectives in the same order on every rank"
	case len(transfers) < len(c):
		return "put the send and its receive on the same side of the collective, or start one early and wait for it afterwards"
	case sends && receives:
		return "receive the messages in the order in which they are sent, or send with Isend"
	case transfers[0].Role == knowledge.Start:
		return "start both the send and the receive before waiting for either"
	case sends:
		return "use Sendrecv, or post an Irecv before the send"
	}
	return "use Sendrecv, or let one rank send first"
}

package dryrun

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A transfer is one half of a message, or a probe.
type transfer struct {
	*commCall
	owner     *process
	sends     bool
	peer, tag value
	element   types.Type
	buffer    slice // without an array if the call has none
	contents  []*cell

	match    *transfer
	next     *transfer // the owner's
	posted   clock
	seen     int  // the owner's time when it saw the transfer complete
	released bool // it counts as complete without a match
	probed   bool // a probe has found this message

	source, count value // of the status
}

func (t *transfer) complete() bool { return t.match != nil || t.released }

func (t *transfer) synchronous() bool { return t.Is(knowledge.Synchronous) }

// mayBuffer reports whether t is a send that can complete without its receive.
func (t *transfer) mayBuffer() bool { return t.sends && !t.synchronous() }

// peers returns the job's ranks that can complete t.
func (t *transfer) peers() []int {
	members := t.comm.group.members
	if t.peer == wildcard {
		return slices.DeleteFunc(slices.Clone(members), func(id int) bool { return id == t.owner.id && len(members) > 1 })
	}
	return members[t.peer.(int64):][:1]
}

// String gives t's envelope, as in "from rank 1 with tag 7".
func (t *transfer) String() string {
	direction, peer, tag := "from", "any rank", ""
	if t.sends {
		direction = "to"
	}
	if t.peer != wildcard {
		peer = fmt.Sprint("rank ", t.peers()[0])
	}
	if k, known := t.tag.(int64); k == wildcard {
		tag = " with any tag"
	} else if known {
		tag = fmt.Sprint(" with tag ", k)
	}
	return direction + " " + peer + tag
}

// title names t, as in "rank 0's Recv from rank 1 with tag 7".
func (t *transfer) title() string { return fmt.Sprintf("rank %d's %s %v", t.owner.id, t.name, t) }

func (p *process) pointToPoint(c *commCall) value {
	var in, out *transfer
	if c.To != 0 {
		out = p.newTransfer(c, c.To, 0)
	}
	if c.From != 0 {
		in = p.newTransfer(c, c.From, len(c.fn.TypeArgs())-1)
	}
	halves := slices.DeleteFunc([]*transfer{in, out}, func(t *transfer) bool { return t == nil })
	if p.job.solo {
		p.checkPath(c, in, out)
	} else if slices.ContainsFunc(halves, func(t *transfer) bool { return !isConstant(t.peer) }) {
		return p.unseen(c)
	}
	if c.name == "Iprobe" {
		return p.peek(in)
	}
	for _, t := range halves {
		p.post(t)
	}
	if c.Role == knowledge.Start {
		return p.newRequest(halves[0])
	}
	for _, t := range halves {
		p.await(&wait{site: c.site, transfers: []*transfer{t}})
		p.observe(t)
	}
	switch {
	case in == nil:
		return null{}
	case c.Is(knowledge.Indirect):
		return p.succeed(c.fn.Signature, in.buffer, p.status(in))
	}
	return p.succeed(c.fn.Signature, p.status(in))
}

func (p *process) newTransfer(c *commCall, peer, typeArg int) *transfer {
	t := &transfer{commCall: c, owner: p, sends: peer == c.To, peer: c.args[peer], tag: c.args[peer+1], element: c.element(max(typeArg, 0))}
	t.source, t.count = t.peer, p.terms.Len(p.fresh())
	if t.peer == wildcard {
		t.source = p.fresh()
	}
	if peer > 1 {
		t.buffer = p.asSlice(c.args[peer-1])
	}
	return t
}

// observe takes in the outcome of a complete transfer.
func (p *process) observe(t *transfer) {
	if t.seen > 0 {
		return
	}
	var contents []*cell
	if m := t.match; m != nil && (!t.sends || t.synchronous()) {
		p.clock.join(m.posted)
		t.source, contents = m.comm.rank, m.contents
		if n, known := m.buffer.len.(int64); known {
			t.count = n
		}
	}
	t.seen = p.clock.tick(p.id)
	if t.Is(knowledge.Indirect) {
		t.buffer = slice{&cell{}, int64(0), t.count, t.count}
	}
	if !t.sends && t.Role != knowledge.Probe {
		filled := t.buffer
		if p.terms.Less(t.count, filled.len) == true {
			filled.len = t.count
		}
		p.fill(filled, contents)
	}
}

func (p *process) status(t *transfer) value {
	status := &cell{}
	if t == nil || t.sends {
		return status
	}
	tag := t.tag
	if t.match != nil {
		tag = t.match.tag
	} else if tag == wildcard {
		tag = p.terms.Part(t.count.(unknown), "tag")
	}
	for i, field := range []value{t.source, tag, t.count} {
		p.write(p.part(status, int64(i)), field)
	}
	return status
}

// peek evaluates Iprobe.
func (p *process) peek(t *transfer) value {
	if p.job.solo {
		return p.succeed(t.fn.Signature, p.status(t), p.foundAlone(t))
	}
	found := p.inRange(t.commCall, t.peer.(int64), t.tag, true) &&
		p.poll(func() bool { return slices.ContainsFunc(p.arrived, func(m *transfer) bool { return p.job.fits(m, t) }) })
	if !found {
		return p.succeed(t.fn.Signature, p.status(nil), false)
	}
	p.post(t)
	p.observe(t)
	return p.succeed(t.fn.Signature, p.status(t), true)
}

// A request is a *comm.Request.
type request struct {
	*transfer
	flight
}

// complete evaluates Wait, Test, WaitAll and WaitAny.
func (p *process) complete(c *commCall) value {
	cells, known := []*cell{{value: c.args[0]}}, true
	if c.name == "WaitAll" || c.name == "WaitAny" {
		cells, known = p.cells(p.asSlice(c.args[0]))
	}
	var pending []*request
	var places []int
	for i, cell := range cells {
		if r, ok := cell.value.(*request); ok {
			pending, places = append(pending, r), append(places, i)
		} else if isUnknown(cell.value) || cell.value == nil && (cell.origin != nil || cell.wild) {
			known = false
		}
	}
	if !known {
		for _, r := range slices.Clone(p.inFlight) { // it may be any of them, by another name
			p.settle(r)
		}
		return p.unseen(c)
	}
	sig, last := c.fn.Signature, (*transfer)(nil)
	switch {
	case c.name == "WaitAny" && len(pending) == 0:
		return p.succeed(sig, int64(-1), p.status(nil))
	case c.name == "WaitAny":
		w := &wait{site: c.site}
		for _, r := range pending {
			w.transfers = append(w.transfers, r.transfer)
		}
		p.await(w)
		i := slices.IndexFunc(w.transfers, (*transfer).complete)
		p.write(cells[places[i]], null{})
		return p.succeed(sig, int64(places[i]), p.status(p.waitFor(c, pending[i])))
	case c.name == "Test" && len(pending) > 0 && !p.test(pending[0]):
		return p.succeed(sig, p.status(nil), false)
	}
	for _, r := range pending {
		last = p.waitFor(c, r)
	}
	switch c.name {
	case "Test":
		return p.succeed(sig, p.status(last), true)
	case "Wait":
		return p.succeed(sig, p.status(last))
	}
	return null{}
}

func (p *process) waitFor(c *commCall, r *request) *transfer {
	p.await(&wait{site: c.site, transfers: []*transfer{r.transfer}})
	p.settle(r)
	p.observe(r.transfer)
	return r.transfer
}

func (p *process) test(r *request) (done bool) {
	if !p.job.solo {
		return p.poll(r.complete)
	}
	done, r.tested = r.tested || r.seen > 0 || p.job.choices.next(), true
	return done
}

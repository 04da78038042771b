package dryrun

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/checks/internal/dryrun/shape"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A path is what a rank that runs alone has left open.
type path struct {
	inFlight []*request
	probe    *transfer // the last, until a receive follows it
	peeked   map[*site]bool
	end      *site // the last return
}

// A flight is what is known of the path since a request was started. Two guesses
// may contradict each other unnoticed, so a fault may rest on one only.
type flight struct {
	frame  *frame          // the innermost that has not returned
	block  *ssa.BasicBlock // of the start, or of the call that led to it
	exit   *site           // where the function that started it returned
	tested bool

	optional bool // a function that has returned might not have started it
	doubts   int  // the guesses since, on which its Wait depends
	last     decision
	aside    bool // there have been other guesses
	unsure   bool // it may be complete, or not have been started
}

// A decision is all the branches that lead to one join, such as the cases of a switch.
type decision struct {
	frame *frame
	join  *ssa.BasicBlock
}

func (p *process) newRequest(t *transfer) *request {
	r := &request{t, flight{frame: p.frame, block: p.frame.at.Block()}}
	if p.job.solo {
		p.inFlight = append(p.inFlight, r)
	}
	return r
}

// settle stops watching a request, which is complete or in other hands.
func (p *process) settle(r *request) {
	p.inFlight = slices.DeleteFunc(p.inFlight, func(other *request) bool { return other == r })
}

func (p *process) forgetPath() {
	p.probe = nil
	for _, r := range p.inFlight {
		r.unsure = true
	}
}

// doubt counts a guess against the requests in flight. exhausted says that it
// has passed all the cases of a switch, which may well be impossible.
func (p *process) doubt(f *frame, fork *shape.Fork, e effects, exhausted bool) {
	for _, r := range p.inFlight {
		// If it was started on a condition, this may be that condition in another guise.
		tangled := exhausted || r.optional || !r.block.Dominates(r.frame.at.Block())
		r.unsure = r.unsure || tangled
		switch now := (decision{f, fork.Join}); {
		case e&waits == 0 && fork.Join != nil:
			r.aside = true
		case tangled:
			r.doubts += 2
		case now != r.last:
			r.doubts, r.last = r.doubts+1, now
		}
	}
}

// noteReturn hands the requests of a function that ends to its caller.
func (p *process) noteReturn(f *frame) {
	p.end = nil
	if ret, ok := f.at.(*ssa.Return); ok && ret.Pos().IsValid() {
		p.end = &site{instr: ret}
	}
	for _, r := range p.inFlight {
		if r.frame == f && f.caller.at != nil {
			r.optional = r.optional || !r.block.Dominates(f.at.Block())
			r.frame, r.block, r.exit = f.caller, f.caller.at.Block(), cmp.Or(r.exit, p.end)
		} else if r.frame == f {
			r.exit = cmp.Or(r.exit, p.end)
		}
	}
}

// reportLost reports the requests that no one can wait for any more. mayFail
// says that the function returns an error which a guess may have led to.
func (p *process) reportLost(kept value, mayFail bool) {
	p.escape(kept)
	for _, c := range p.globals {
		p.release(c)
	}
	for _, c := range p.foreign {
		p.release(c)
	}
	for _, r := range p.inFlight {
		if r.doubts == 0 || r.doubts == 1 && !mayFail {
			f := newFault(LostRequest, r.site, "the request of this %s is not waited for on some path, so its buffer is never safe to use and its error is lost: call Wait or WaitAll on every path", r.name)
			p.job.faults = append(p.job.faults, f.see(r.exit, "the function returns here with the request in flight"))
		}
	}
}

// touch checks a read or a write of a slice's elements.
func (p *process) touch(s slice, writes bool) { p.access(s, writes, writes) }

// receiveInto checks a buffer of comm, which first copies what is still to be sent from it.
func (p *process) receiveInto(s slice) { p.access(s, true, false) }

func (p *process) access(s slice, writes, spoilsSends bool) {
	if p.blurred > 0 {
		return
	}
	p.spend(len(p.inFlight))
	for _, r := range p.inFlight {
		if r.sends && !spoilsSends || r.unsure || r.doubts > 1 || r.doubts == 1 && r.aside || !p.overlap(s, r.buffer) {
			continue
		}
		access := "read"
		if writes {
			access = "written"
		}
		r.unsure = true // once is enough
		f := newFault(BusyBuffer, p.code.siteOf(p.frame.site, p.frame.at),
			"the buffer of an %s is %s here while its request is in flight: call Wait first, or use another buffer", r.name, access)
		p.job.faults = append(p.job.faults, f.see(r.site, "the request starts here"))
	}
}

func (p *process) touchElement(at pointer, writes bool) {
	if len(p.inFlight) == 0 {
		return
	}
	for _, r := range p.inFlight {
		if b := r.buffer; at.of.array == b.array && at.of.offset == b.offset && at.of.len == b.len {
			p.touch(b, writes)
		}
	}
	for c := at.to; c.parent != nil; c = c.parent {
		if index, ok := c.key.(int64); ok {
			p.touch(slice{c.parent, index, int64(1), int64(1)}, writes)
		}
	}
}

func (p *process) touchValue(v value, t types.Type, writes bool) {
	if _, isSlice := t.Underlying().(*types.Slice); isSlice && len(p.inFlight) > 0 {
		p.touch(p.asSlice(v), writes)
	}
}

// checkPath checks a point-to-point call, of which either half may be nil.
func (p *process) checkPath(c *commCall, in, out *transfer) {
	if out != nil {
		p.touch(out.buffer, false)
		p.checkTag(out)
	}
	if in == nil {
		return
	}
	p.checkTag(in)
	if c.Role == knowledge.Probe {
		p.probe = in
		return
	}
	p.checkProbe(in)
	if in.buffer.array != nil {
		p.receiveInto(in.buffer)
	}
}

// foundAlone returns whether an Iprobe finds a message: it does the first time.
func (p *process) foundAlone(t *transfer) value {
	if p.peeked[t.site] {
		p.probe = nil
		return p.fresh()
	}
	if p.peeked == nil {
		p.peeked = map[*site]bool{}
	}
	p.peeked[t.site] = true
	return true
}

// checkProbe compares a receive with the probe before it. If both take any source
// they may find different messages, which matters if one sized the other's buffer.
func (p *process) checkProbe(r *transfer) {
	probe := p.probe
	if probe == nil || probe.comm != r.comm {
		return
	}
	p.probe = nil
	length, isOpen := r.buffer.len.(unknown)
	sized := isOpen && length.Mentions(probe.count.(unknown))
	covers := (r.peer == wildcard || r.peer == probe.source) && (r.tag == wildcard || r.tag == probe.tag || probe.tag == wildcard)
	wider := r.peer == wildcard && (probe.peer != wildcard || sized) || r.tag == wildcard && probe.tag != wildcard
	if covers && wider {
		f := newFault(WideProbe, r.site, "this %s can take another message than the one that %s found: pass it the Source and Tag of the probe's status", r.name, probe.name)
		f.partner = probe.site
		p.job.faults = append(p.job.faults, f.see(probe.site, "the probe is here"))
	}
}

func (p *process) checkTag(t *transfer) {
	if fn := p.job.root.fn; t.comm.callers && isConstant(t.tag) && p.code.isLibrary(fn) {
		f := newFault(SharedTags, t.site, "%s uses a fixed tag on its caller's communicator, where the caller's own messages may match it: call Dup once, and pass messages on the result", fn.Name())
		f.notes = append(f.notes, note{fn.Pos(), "other packages call this"})
		p.job.faults = append(p.job.faults, f)
	}
}

func (p *process) collectiveAlone(a *arrival) value {
	switch a.name {
	case "Barrier":
		return null{}
	case "Dup":
		return p.succeed(a.fn.Signature, &communicator{rank: a.comm.rank, size: a.comm.size})
	case "Split":
		if color, known := a.args[1].(int64); known && color < 0 {
			return p.succeed(a.fn.Signature, null{})
		}
		return p.succeed(a.fn.Signature, p.fresh())
	}
	sends, receives := a.sendsAndReceives()
	if sends {
		p.touch(a.sent, false)
	}
	if receives {
		p.receiveInto(a.into)
	}
	if receives || isUnknown(a.rootArg()) || isUnknown(a.comm.rank) {
		p.fill(a.into, nil)
	}
	return null{}
}

package dryrun

import (
	"fmt"

	"golang.org/x/tools/go/ssa"
)

// constantEnvelopes returns the faults that need no run: constants that are no
// rank or tag in any job.
func (c *code) constantEnvelopes() (faults []*fault) {
	for _, fn := range c.functions {
		op, name := operationOf(fn.Object()), declaredName(fn)
		if op.Role == 0 {
			continue
		}
		for _, call := range c.calls[fn] {
			constant := func(i int) value {
				if k, ok := call.Common().Args[i].(*ssa.Const); ok {
					return k.Int64()
				}
				return nil
			}
			at := c.siteOf(nil, call)
			for _, place := range []int{op.To, op.From, op.Root} {
				if place == 0 {
					continue
				}
				if rank, known := constant(place).(int64); known && rank < least(place == op.From) {
					faults = append(faults, newFault(Envelope, at, "%s is given rank %d, which no job has: %s", name, rank, rankAdvice(rank, place == op.From)))
				} else if place == op.Root {
					continue
				} else if f := badTag(name, at, constant(place+1), place == op.From); f != nil {
					faults = append(faults, f)
				}
			}
		}
	}
	return faults
}

// least returns the smallest rank or tag.
func least(receives bool) int64 {
	if receives {
		return wildcard
	}
	return 0
}

func badTag(name string, at *site, tag value, receives bool) *fault {
	k, known := tag.(int64)
	if !known || least(receives) <= k && k <= maxTag {
		return nil
	}
	advice := "use a tag from 0 to comm.MaxTag"
	if k == wildcard {
		advice += "; only a receive takes AnyTag"
	}
	return newFault(Envelope, at, "%s is given tag %d, which is out of range: %s", name, k, advice)
}

func rankAdvice(rank int64, receives bool) string {
	advice := "use a rank from 0 to Size()-1, by wrapping around or leaving the call out at the edge"
	if rank == wildcard && !receives {
		advice += "; only a receive takes AnySource"
	}
	return advice
}

// inRange records a rank or a tag that is out of range. The call is then left
// out, to see the rest of the job.
func (p *process) inRange(c *commCall, rank int64, tag value, receives bool) bool {
	size := int64(len(c.comm.group.members))
	f := badTag(c.name, c.site, tag, receives)
	if rank < least(receives) || rank >= size {
		when := "at every job size"
		if p.job.fixedSize != 0 {
			when = "in this job"
		}
		f = newFault(Envelope, c.site, "%s is given a rank that is out of range %s: on %s, rank %d passes %d: %s",
			c.name, when, ranks(p.job.size), p.id, rank, rankAdvice(rank, receives))
		f.stray = rank
	}
	if f == nil {
		return true
	}
	distance := func(f *fault) int64 { return max(f.stray-size, -f.stray) }
	if old := p.job.strays[c.site]; old == nil {
		p.job.strays[c.site], p.job.strayOrder = f, append(p.job.strayOrder, c.site)
	} else if distance(f) < distance(old) {
		p.job.strays[c.site] = f
	}
	return false
}

func ranks(n int) string {
	if n == 1 {
		return "1 rank"
	}
	return fmt.Sprintf("%d ranks", n)
}

package dryrun

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/checks/internal/dryrun/shape"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

const (
	wildcard = int64(-1)
	maxTag   = 1<<31 - 1
)

// operationOf returns the row of a function of comm that passes messages or waits for them, and else the zero row.
func operationOf(fn types.Object) knowledge.Func {
	switch known := knowledge.Of(fn); known.Role {
	case knowledge.Transfer, knowledge.Start, knowledge.Probe, knowledge.Complete, knowledge.Collective:
		if fn.Pkg().Path() == knowledge.Comm {
			return known
		}
	}
	return knowledge.Func{}
}

func commEffects(fn *ssa.Function) effects {
	switch role := operationOf(fn.Object()).Role; {
	case len(fn.FreeVars) > 0, role == 0: // a method value gets its method's by calling it
		return 0
	case role == knowledge.Complete:
		return talks | waits
	}
	return talks
}

// A communicator is one rank's *comm.Comm.
type communicator struct {
	group      *group
	rank, size value
	callers    bool // a library's caller gave it
}

// A commCall is a call of an operation.
type commCall struct {
	knowledge.Func
	name string
	site *site
	comm *communicator
	args []value
	fn   *ssa.Function
}

// element returns the i'th type argument, or nil if it is not known.
func (c *commCall) element(i int) types.Type {
	if args := c.fn.TypeArgs(); i < len(args) && !isGeneric(args[i]) {
		return args[i]
	}
	return nil
}

func (p *process) worldComm() *communicator {
	if p.world == nil {
		p.world = &communicator{group: p.job.group, rank: int64(p.id), size: int64(p.job.size)}
	}
	return p.world
}

// asComm returns nil for a communicator whose ranks are not known. In a part of a
// job, the first that is used stands for the world.
func (p *process) asComm(v value) *communicator {
	switch v := v.(type) {
	case *communicator:
		return v
	case null:
		p.crash()
	case unknown:
		switch {
		case p.strange[v] != nil || !p.launched:
		case p.world == nil && !v.Volatile:
			p.strange[v] = p.worldComm()
			p.world.callers = p.callers[v]
		case p.job.solo:
			p.strange[v] = &communicator{rank: p.fresh(), size: p.fresh(), callers: p.callers[v]}
		}
		return p.strange[v]
	}
	return nil
}

// communicate evaluates a call of comm. Its error is nil, since any other ends the job.
func (p *process) communicate(fn *ssa.Function, args []value, from *site) value {
	c := &commCall{Func: operationOf(fn.Object()), name: declaredName(fn), site: from, args: args, fn: fn}
	if known := knowledge.Of(fn.Object()); known.Is(knowledge.Local) {
		switch c.comm = p.asComm(args[0]); {
		case c.comm == nil:
			return p.fresh()
		case known.Differs == "":
			return c.comm.size
		}
		p.job.askedRank = true
		return c.comm.rank
	} else if c.Role == 0 {
		return p.results(fn.Signature)
	}
	if c.Role != knowledge.Complete {
		c.comm = p.asComm(args[0])
	}
	if p.blurred > 0 || !p.launched || c.comm == nil && c.Role != knowledge.Complete {
		return p.unseen(c)
	}
	p.spend(p.job.size)
	p.job.reached[from], p.visited[from] = true, true
	switch c.Role {
	case knowledge.Complete:
		return p.complete(c)
	case knowledge.Collective:
		return p.collective(c)
	}
	return p.pointToPoint(c)
}

// unseen allows for a call whose partners are not known.
func (p *process) unseen(c *commCall) value {
	for _, arg := range c.args {
		if s, ok := arg.(slice); ok {
			p.smudge(s.array)
		} else if _, ok := arg.(*communicator); !ok {
			p.escape(arg)
		}
	}
	p.gap()
	return p.succeed(c.fn.Signature)
}

// succeed returns a call's results: those given, then unknowns, and a nil error.
func (p *process) succeed(sig *types.Signature, given ...value) value {
	results := make([]value, sig.Results().Len())
	for i := range results {
		switch {
		case i < len(given):
			results[i] = given[i]
		case shape.IsError(sig.Results().At(i).Type()):
			results[i] = null{}
		default:
			results[i] = p.fresh()
		}
	}
	return pack(results)
}

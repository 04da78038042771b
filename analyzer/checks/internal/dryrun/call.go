package dryrun

import (
	"cmp"
	"go/types"
	"math"
	"math/bits"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/checks/internal/dryrun/shape"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// operands returns what a call calls, and its arguments with the receiver first.
func (p *process) operands(f *frame, call *ssa.CallCommon) (callee value, args []value) {
	callee, args = p.get(f, call.Value), p.getAll(f, call.Args)
	if box, known := callee.(boxed); known && call.IsInvoke() && !isGeneric(box.typ) {
		if method := p.code.method(box.typ, call.Method); method != nil {
			return &closure{fn: method}, append([]value{box.value}, args...)
		}
	}
	return callee, args
}

func (p *process) call(instr ssa.CallInstruction, callee value, args []value) value {
	call := instr.Common()
	switch callee := callee.(type) {
	case *ssa.Builtin:
		return p.builtin(callee.Name(), args, call)
	case *closure:
		from := p.code.siteOf(p.frame.site, instr)
		if declared := cmp.Or(callee.fn.Origin(), callee.fn); len(declared.Blocks) == 0 || len(callee.fn.Blocks) == 0 {
			return p.external(callee.fn, args, from)
		}
		return p.enter(callee, args, from)
	}
	standard := call.IsInvoke() && (call.Method.Pkg() == nil || p.code.isStandard(call.Method.Pkg().Path()))
	if !standard { // it may be one of the package's functions
		for g, c := range p.globals {
			if p.code.constants[g] == nil && !p.code.flags[g] {
				p.release(c)
			}
		}
	}
	mayTalk := !standard && (p.lent > 0 || p.code.callEffects(call)&talks != 0)
	return p.outOfSight(call.Signature(), tuple{callee, tuple(args)}, mayTalk)
}

// spawn allows for a call that runs at some other time.
func (p *process) spawn(callee value, args []value) {
	p.ordersUnseen = true
	lent := p.lent
	if p.escape(tuple{callee, tuple(args)}); p.lent > lent {
		p.loseTrack()
	}
}

// outOfSight allows for a call that may do anything with what it is given.
func (p *process) outOfSight(sig *types.Signature, given tuple, mayTalk bool) value {
	lent := p.lent
	if p.escape(given); mayTalk || p.lent > lent {
		p.gap()
	}
	return p.results(sig)
}

func (p *process) results(sig *types.Signature) value {
	if sig.Results().Len() == 1 {
		return p.fresh()
	}
	return p.anything(sig.Results())
}

// external evaluates a call of another package's function.
func (p *process) external(fn *ssa.Function, args []value, from *site) value {
	pkg, name := shape.Package(fn), declaredName(fn)
	switch {
	case isLaunch(fn) && !p.launched && p.frame.steered && from.instr == p.job.root.launch[p.frame.depth-1]:
		p.launch(args)
	case pkg == knowledge.Comm && !isLaunch(fn):
		return p.communicate(fn, args, from)
	case pkg == knowledge.Par && isPointerTo(fn.Signature.Recv(), knowledge.Par, "World") && p.launched:
		switch name {
		case "Comm":
			return p.worldComm()
		case "Rank":
			p.job.askedRank = true
			return p.worldComm().rank
		case "Size":
			return p.worldComm().size
		}
	case shape.Exits(fn):
		p.crash()
	case shape.MakesError(fn):
		return failure{}
	case p.code.isStandard(pkg):
		return p.standard(fn, pkg, name, args)
	}
	p.ordersUnseen = true
	return p.outOfSight(fn.Signature, args, p.lent > 0 && pkg != knowledge.Par)
}

func declaredName(fn *ssa.Function) string { return cmp.Or(fn.Origin(), fn).Name() }

// standard evaluates a call of the standard library.
func (p *process) standard(fn *ssa.Function, pkg, name string, args []value) value {
	if result := p.fold(pkg+"."+name, args); result != nil {
		return result
	}
	known := knowledge.Of(fn.Object())
	plain := !slices.ContainsFunc(args, func(v value) bool { return !isConstant(v) && !isUnknown(v) })
	switch {
	case plain && fn.Signature.Recv() == nil && known.IsAny(knowledge.Pure|knowledge.Setting):
		result := p.terms.Apply(pkg+"."+name, nil, nil)
		result.Shared, result.Free = true, true
		for _, arg := range args {
			result = p.terms.Apply("argument", result, arg)
		}
		if fn.Signature.Results().Len() == 2 {
			return tuple{result, p.fresh()}
		} else if fn.Signature.Results().Len() == 1 {
			return result
		}
	case known.Is(knowledge.Binds):
		for _, arg := range args {
			if variable, ok := arg.(pointer); ok {
				if p.smudge(variable.to); variable.to.origin != nil {
					variable.to.origin.Free = true
				}
			}
		}
		return nil
	case known.Is(knowledge.Flags) && plain && fn.Signature.Results().Len() == 1:
		result := p.fresh()
		result.Free = true
		return result
	case known.Is(knowledge.Formats):
		if operands, ok := args[len(args)-1].(slice); ok {
			for _, c := range p.contents(operands) {
				if box, ok := c.value.(boxed); ok {
					p.touchValue(box.value, box.typ, false)
				}
			}
			args = args[:len(args)-1]
		}
	case known.IsAny(knowledge.Reads | knowledge.Reorders):
		p.touchArguments(fn.Signature, args, known.Is(knowledge.Reorders))
	case known.Is(knowledge.Synchronizes):
		p.ordersUnseen = true
	}
	return p.outOfSight(fn.Signature, args, false)
}

// touchArguments reads the slices that a function is given, and perhaps writes the first.
func (p *process) touchArguments(sig *types.Signature, args []value, writesFirst bool) {
	if sig.Recv() != nil {
		return
	}
	for i, arg := range args {
		t := sig.Params().At(i).Type()
		if box, ok := arg.(boxed); ok { // as for sort.Slice
			arg, t = box.value, box.typ
		}
		p.touchValue(arg, t, writesFirst && i == 0)
	}
}

// The functions by which programs work out a grid of ranks, or a tree's depth.
var (
	floatFunctions = map[string]func(float64) float64{
		"math.Sqrt": math.Sqrt, "math.Cbrt": math.Cbrt, "math.Log2": math.Log2, "math.Abs": math.Abs,
		"math.Floor": math.Floor, "math.Ceil": math.Ceil, "math.Round": math.Round,
	}
	bitFunctions = map[string]func(uint) int{
		"math/bits.Len": bits.Len, "math/bits.TrailingZeros": bits.TrailingZeros, "math/bits.OnesCount": bits.OnesCount,
	}
)

// fold returns the result of a call that can be worked out, or nil.
func (p *process) fold(name string, args []value) value {
	if len(args) == 0 || p.blurred > 0 {
		return nil
	}
	switch x := args[0].(type) {
	case float64:
		if f := floatFunctions[name]; f != nil {
			return f(x)
		}
	case int64:
		if f := bitFunctions[name]; f != nil {
			return int64(f(uint(x)))
		}
	case null:
		if name == "errors.Is" {
			return false
		}
	case slice:
		if name == "errors.Join" {
			return p.joinErrors(x)
		}
	}
	return nil
}

func (p *process) joinErrors(errs slice) value {
	cells, known := p.cells(errs)
	for _, c := range cells {
		if c.value != nil && c.value != (null{}) {
			return failure{}
		}
		known = known && c.origin == nil && !c.wild
	}
	if !known {
		return p.fresh()
	}
	return null{}
}

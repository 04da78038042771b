package shape

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// failing marks the blocks from which every path panics, exits or returns an error.
func failing(fn *ssa.Function) []bool {
	doomed := make([]bool, len(fn.Blocks))
	var doom func(*ssa.BasicBlock)
	doom = func(b *ssa.BasicBlock) {
		doomed[b.Index] = true
		for _, pred := range b.Preds {
			if !doomed[pred.Index] && !slices.ContainsFunc(pred.Succs, func(s *ssa.BasicBlock) bool { return !doomed[s.Index] }) {
				doom(pred)
			}
		}
	}
	for _, b := range fn.Blocks {
		if !doomed[b.Index] && slices.ContainsFunc(b.Instrs, fails) {
			doom(b)
		}
	}
	if doomed[0] { // then it is the function's ordinary end
		clear(doomed)
	}
	return doomed
}

func fails(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.Panic:
		return true
	case *ssa.Call:
		callee := instr.Call.StaticCallee()
		return callee != nil && Exits(callee)
	case *ssa.Return:
		if len(instr.Results) > 0 {
			last := instr.Results[len(instr.Results)-1]
			return IsError(last.Type()) && isFailure(unspill(last, instr.Block()), instr.Block())
		}
	}
	return false
}

// unspill sees through the variable that holds a result while deferred calls run.
func unspill(result ssa.Value, b *ssa.BasicBlock) ssa.Value {
	if load, ok := result.(*ssa.UnOp); ok && load.Op == token.MUL {
		for _, instr := range slices.Backward(b.Instrs) {
			if store, ok := instr.(*ssa.Store); ok && store.Addr == load.X {
				return store.Val
			}
		}
	}
	return result
}

func isFailure(err ssa.Value, b *ssa.BasicBlock) bool {
	switch err := err.(type) {
	case *ssa.Const:
		return false
	case *ssa.MakeInterface:
		return true
	case *ssa.UnOp:
		if _, sentinel := err.X.(*ssa.Global); sentinel {
			return true
		}
	case *ssa.Call:
		if callee := err.Call.StaticCallee(); callee != nil && MakesError(callee) {
			return true
		}
	}
	// Whatever is returned straight after finding an error is taken to be one.
	return len(b.Preds) == 1 && foundError(b.Preds[0], b) != nil
}

// foundError returns the error that is not nil when one block branches to the other.
func foundError(from, to *ssa.BasicBlock) ssa.Value {
	branch, ok := from.Instrs[len(from.Instrs)-1].(*ssa.If)
	if !ok {
		return nil
	}
	test, ok := branch.Cond.(*ssa.BinOp)
	if !ok || !IsError(test.X.Type()) {
		return nil
	}
	if _, withNil := test.Y.(*ssa.Const); !withNil || (test.Op == token.NEQ) != (from.Succs[0] == to) {
		return nil
	}
	return test.X
}

// Fails reports whether every path fails that takes one arm of a branch. The arm
// need not be doomed, as after "if err != nil || done".
func (s *Shape) Fails(branch, arm *ssa.BasicBlock) bool {
	if ret, ok := arm.Instrs[len(arm.Instrs)-1].(*ssa.Return); ok && s.goal == nil && len(ret.Results) > 0 {
		if unspill(ret.Results[len(ret.Results)-1], arm) == foundError(branch, arm) {
			return true
		}
	}
	return s.Doomed(arm)
}

// IsError reports whether t is the type error.
func IsError(t types.Type) bool { return t == errorType }

var errorType = types.Universe.Lookup("error").Type()

// MakesError reports whether fn makes an error, going by the names that packages give to that.
func MakesError(fn *ssa.Function) bool {
	results := fn.Signature.Results()
	return len(fn.Blocks) == 0 && results.Len() == 1 && IsError(results.At(0).Type()) &&
		knowledge.Guess(fn.Name()).Is(knowledge.MakesError)
}

// Exits reports whether fn is known not to return.
func Exits(fn *ssa.Function) bool { return knowledge.Of(fn.Object()).Is(knowledge.Exits) }

// Package returns the path of the package that declares fn, if it is declared.
func Package(fn *ssa.Function) string {
	if object := fn.Object(); object != nil && object.Pkg() != nil {
		return object.Pkg().Path()
	}
	return ""
}

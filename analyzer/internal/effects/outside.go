package effects

import (
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// anything is the effects of code that has nothing to do with par.
const anything = ir.Reads | ir.Varies | ir.Writes | ir.Panics | ir.Loops

// readers are the functions that look at their arguments and change nothing.
var readers = map[string][]string{
	"slices": {
		"BinarySearch", "BinarySearchFunc", "Clone", "Compare", "Concat", "Contains", "ContainsFunc", "Equal", "EqualFunc",
		"Index", "IndexFunc", "IsSorted", "IsSortedFunc", "Max", "MaxFunc", "Min", "MinFunc", "All", "Values", "Backward",
	},
	"sort": {"Find", "Search", "SearchInts", "SearchFloat64s"},
}

// Outside returns the effects of a function that is not in view, without those of its callbacks.
func (o *Oracle) Outside(fn *types.Func) ir.Effects {
	if fn == nil || fn.Pkg() == nil || o.view.File(fn.Pos()) != nil {
		return anything // one in view without a body is C or assembly
	}
	switch path := fn.Pkg().Path(); {
	case path == view.Par:
		return parEffects(fn)
	case path == view.Comm:
		if fn.Name() == "Rank" || fn.Name() == "Size" {
			return ir.Varies
		}
		return anything | ir.Messages
	case path == "math", path == "math/cmplx", path == "cmp":
		return 0
	case path == "math/bits":
		return ir.Panics
	case slices.Contains(readers[path], fn.Name()) && fn.Signature().Recv() == nil:
		return ir.Varies | ir.Panics
	}
	uses, ok := o.usesPar[fn.Pkg()]
	if !ok {
		uses = view.Imports(fn.Pkg(), view.Par)
		o.usesPar[fn.Pkg()] = uses
	}
	if uses {
		return anything | ir.Unknown
	}
	return anything
}

func parEffects(fn *types.Func) ir.Effects {
	switch name := fn.Name(); name {
	case "Get", "Row", "RowLen":
		return ir.Gets | ir.Panics
	case "Set", "SetRow", "Append", "Add", "Min", "Max":
		return ir.Updates | ir.Panics
	case "At":
		return ir.Gets // so that a helper that names an element is inlined
	case "Sync":
		return ir.Syncs
	case "Put":
		if receiverName(fn) == "Sums" {
			return ir.Puts | ir.Panics
		}
		return ir.Puts
	case "Make":
		return ir.Borrows | ir.Writes | ir.Varies | ir.Panics
	case "Fail":
		return ir.Raises | ir.Panics
	case "Stream", "Uint64", "Float64", "NormFloat64":
		return 0
	case "IntN":
		return ir.Panics
	case "Barrier", "Clock", "Signalled":
		return ir.Collective | ir.Messages | ir.Panics // so that no request rises out of what is timed
	case "Fill", "Copy":
		return ir.Collective | ir.Updates | ir.Panics
	case "Len", "Dims", "Domain":
		if _, mayBeNil := fn.Signature().Recv().Type().(*types.Pointer); mayBeNil {
			return ir.Panics
		}
		return 0
	case "Size", "Slice":
		return 0
	case "Owner", "Block", "Block2", "Block3", "Cyclic", "BlockCyclic", "Product":
		return ir.Panics
	case "Cuts":
		return ir.Panics | ir.Varies
	case "Rank", "Comm":
		return ir.Varies
	case "Printf":
		return ir.Writes | ir.Varies
	case "Scan", "Clear":
		return ir.Collective | ir.Updates | ir.Panics
	default:
		if strings.HasPrefix(name, "With") {
			return 0
		}
		return ir.Collective | ir.Panics
	}
}

// receiverName returns the name of a method's type, or "".
func receiverName(fn *types.Func) string {
	if receiver := fn.Signature().Recv(); receiver != nil {
		if named := scope.NamedOf(receiver.Type()); named != nil {
			return named.Obj().Name()
		}
	}
	return ""
}

// differsByRank reports whether fn's results may differ between ranks that pass it the same.
func differsByRank(fn *types.Func) bool {
	if fn == nil || fn.Pkg() == nil {
		return false
	}
	switch name := fn.Name(); fn.Pkg().Path() {
	case view.Par:
		return name == "Rank" || name == "GatherTo"
	case view.Comm:
		return name != "Size" && name != "Bcast" && !strings.HasPrefix(name, "Allreduce") && !strings.HasPrefix(name, "Allgather")
	case "time":
		return name == "Now" || name == "Since" || name == "Until"
	case "math/rand", "math/rand/v2":
		return fn.Signature().Recv() == nil && !strings.HasPrefix(name, "New")
	case "os":
		return name == "Getpid" || name == "Hostname"
	case "crypto/rand", "hash/maphash", "sync/atomic":
		return true
	}
	return false
}

// isUniform reports whether fn's results are the same on all ranks, or else its arguments have to be.
func isUniform(fn *types.Func) bool {
	switch {
	case differsByRank(fn):
		return false
	case view.In(fn, view.Par):
		return !ir.Op(fn.Name()).IsRead() && fn.Name() != "Owner" && receiverName(fn) != "Random"
	}
	return fn.Pkg() != nil && strings.HasPrefix(fn.Pkg().Path(), path.Dir(view.Par)+"/")
}

var deterministic = []string{
	"bytes", "cmp", "errors", "flag", "math", "math/big", "math/bits", "math/cmplx", "math/rand", "math/rand/v2",
	"slices", "sort", "strconv", "strings", "unicode", "unicode/utf8", view.Par,
}

// isDeterministic reports whether all that fn returns and writes follows from its arguments and the command line.
func isDeterministic(fn *types.Func) bool {
	if fn == nil || fn.Pkg() == nil || differsByRank(fn) {
		return false
	}
	if name := fn.Name(); fn.Pkg().Path() == "fmt" {
		return strings.HasPrefix(name, "S") && !strings.HasPrefix(name, "Scan") || name == "Errorf"
	}
	return slices.Contains(deterministic, fn.Pkg().Path())
}

// onlyReads reports whether fn leaves what its arguments refer to as it is, though it has other effects.
func onlyReads(fn *types.Func) bool {
	if fn == nil || fn.Pkg() == nil {
		return false
	}
	switch path := fn.Pkg().Path(); path {
	case "fmt":
		return !strings.Contains(strings.ToLower(fn.Name()), "scan")
	case view.Comm:
		return strings.Contains(fn.Name(), "end") && fn.Name() != "Sendrecv"
	default:
		return slices.Contains([]string{"errors", "log", "log/slog", "strconv", "strings", "testing"}, path)
	}
}

package simd

import (
	"go/token"
	"go/types"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// Costs are in simple instructions, of which a processor does three or four in a cycle.
const (
	branchCost   = 2
	extremumCost = 4
	putCost      = 5
	divisionCost = 12
	callCost     = 15
	switchCost   = 300 // from vector instructions to scalar float ones and back, on some processors

	usualTrips    = 8  // of an inner loop
	worthSkipping = 20 // an arm that costs less is run even if no lane takes it
)

// vectorCosts has the operations that do not take one instruction, on AVX2.
var vectorCosts = map[string]float64{
	"Bits": 0, "FromBits": 0, "Plus": 0, "Div": divisionCost, "Sqrt": 2 * divisionCost, "Min": 5, "Max": 7, "Any": 2,
	"FromInts": 6, "Ints": 3, "Round32": 7, "Bits32": 4, "FromBits32": 4, "Load32": 2, "Store32": 3, "Store16": 20, "Store8": 5,
	"LoadPairs": 9, "StorePairs": 12, "Gather": 32, "Room": putCost, "Spans": 3, "SpansStrided": 5, "Unwrapped": 3,
	"Wrap": 3, "IsIndex": 1, "Repeat": 2,
}

// laneCosts has those that take some for each lane.
var laneCosts = map[string]float64{"LoadStrided": 3, "StoreStrided": 8}

func operatorCost(op token.Token, t types.Type, right *value) float64 {
	switch {
	case isComplex(t) && op == token.MUL:
		return 6
	case op != token.QUO && op != token.REM:
		return float64(max(1, len(partTypes(t))))
	case isInteger(t) && right.isSteady() && loop.Is[loop.Const](right.scalar):
		return 5
	case isInteger(t):
		return 2 * divisionCost
	}
	return divisionCost
}

func conversionCost(from, to types.Type) float64 {
	if isFloat(from) != isFloat(to) {
		return 3
	}
	return 1
}

// count adds to the estimate of a thread's work in the scalar loop.
func (w *widener) count(work float64) { w.work += work * w.often }

// cost estimates that of some code for vectors.
func (w *widener) cost(list []*loop.Stmt) (total float64) {
	for _, s := range list {
		s.EachExpr(func(e *loop.Expr) { total += w.nodeCost(e) })
		switch inner := w.cost(s.Body) + w.cost(s.Else); {
		case s.Kind == loop.For:
			total += usualTrips * (1 + inner)
		case s.Kind == loop.If && loop.Is[loop.Call](s.Rhs[0]): // some lane takes it more often than a thread does
			total += 0.75 * inner
		default:
			total += inner / 2
		}
	}
	return total
}

func (w *widener) nodeCost(e *loop.Expr) float64 {
	switch {
	case callee(e) != nil, isFloat(e.Type) && !loop.Is[loop.Const](e) && (!isPath(e) || e.Var() != nil):
		return switchCost
	case loop.Is[loop.Binary](e), loop.Is[loop.Index](e):
		return 1
	case !loop.Is[loop.Call](e):
		return 0
	}
	var name string
	switch op := e.Args[0].Op.(type) {
	case loop.Runtime:
		return vectorCosts[op.Name]
	case loop.Select:
		if name = op.Name; name == "Mul" && len(e.Args) == 3 { // of integers
			return 7
		}
	}
	if known, ok := vectorCosts[name]; ok {
		return known
	}
	return max(1, laneCosts[name]*float64(256/w.bits))
}

// leastBits returns the width of the narrowest vectors that make a body faster.
func (w *widener) leastBits(body []*loop.Stmt) int {
	const margin, overhead = 0.85, 2 // a close call is left to the trial; and the cost of a trip
	for _, bits := range []int{128, 256} {
		if margin*(w.cost(body)+overhead) <= float64(bits/w.bits)*(w.work+overhead) {
			return bits
		}
	}
	ir.Refuse(w.pos, "keep each field in an array of its own, and read neighbouring elements in neighbouring threads",
		"vectors would not be faster, since most of their work would be to move, convert or mask elements")
	return 0
}

// jamFor returns how many vectors a body should take at once, if its loops carry some from trip to trip.
func jamFor(carried int, body []*loop.Stmt) int {
	const registers, mostNodes = 8, 2400 // Go inlines less into a function of twice that
	nodes := 0
	loop.Each(body, func(s *loop.Stmt) { s.EachExpr(func(*loop.Expr) { nodes++ }) })
	jam := 4
	for jam > 1 && (jam*carried > registers+jam || jam*nodes > mostNodes) {
		jam /= 2
	}
	return jam
}

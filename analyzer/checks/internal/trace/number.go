package trace

import (
	"go/token"

	"github.com/commopt/commopt/analyzer/checks/internal/integer"
	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// jobSizes are those for which expressions of Rank and Size are evaluated. There
// is a lane for each rank of each.
var jobSizes = [...]int{1, 2, 3, 4, 6, 16}

type lanes [1 + 2 + 3 + 4 + 6 + 16]int64

var rankLanes, sizeLanes = func() (ranks, sizes lanes) {
	k := 0
	for _, size := range jobSizes {
		for rank := range size {
			ranks[k], sizes[k] = int64(rank), int64(size)
			k++
		}
	}
	return ranks, sizes
}()

func (l *lanes) differByRank() bool {
	for k := range l {
		if rankLanes[k] > 0 && l[k] != l[k-1] {
			return true
		}
	}
	return false
}

// A number is an integer or a bool. An unknown one is given a guess, which is
// enough to see that (rank*k + k) - rank*k is the same on all ranks.
type number struct {
	n     int64
	lanes *lanes // in place of n
	exact bool   // no guess went into it
}

func (x number) lane(k int) int64 {
	if x.lanes != nil {
		return x.lanes[k]
	}
	return x.n
}

func (x number) apply(op token.Token, y number) number {
	z := number{exact: x.exact && y.exact}
	if x.lanes == nil && y.lanes == nil {
		z.n = compute(op, x.n, y.n)
		return z
	}
	z.lanes = new(lanes)
	for k := range z.lanes {
		z.lanes[k] = compute(op, x.lane(k), y.lane(k))
	}
	return z
}

func (x number) differsByRank() bool { return x.lanes != nil && x.lanes.differByRank() }

// onlyAlone reports whether a condition has this outcome only in a job of one rank.
func (x number) onlyAlone(outcome bool) bool {
	for k, size := range sizeLanes {
		if !x.exact || size > 1 && x.lane(k) == truth(outcome) {
			return false
		}
	}
	return true
}

// compute takes bools as 0 and 1. A divisor may be a guess, so 0 counts as 1.
func compute(op token.Token, x, y int64) int64 {
	switch op {
	case token.QUO, token.REM:
		y += truth(y == 0)
	case token.LAND:
		op = token.AND
	case token.LOR:
		op = token.OR
	case token.EQL:
		return truth(x == y)
	case token.NEQ:
		return truth(x != y)
	case token.LSS:
		return truth(x < y)
	case token.LEQ:
		return truth(x <= y)
	case token.GTR:
		return truth(x > y)
	case token.GEQ:
		return truth(x >= y)
	}
	return integer.Apply(op, x, y)
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func compares(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }

// modelled reports whether v's number shows all that differs between ranks.
func (m *machine) modelled(v value) bool { return m.varying(v.taint) == nil || v.lanes != nil }

// binary applies an operator to operands that the flags describe.
func (m *machine) binary(op token.Token, flags sketch.Flags, x, y value) value {
	equality := op == token.EQL || op == token.NEQ
	if equality && y.zero() && (x.at != nil || x.fn != nil) && x.symbol == nil {
		return constant(truth(op == token.NEQ))
	}
	numeric := flags&sketch.Integer != 0 || flags&sketch.Comparable != 0 && (equality || op == token.LAND || op == token.LOR)
	if numeric && x.constant() && y.constant() && x.taint == (taint{}) && y.taint == (taint{}) {
		return value{number: x.apply(op, y.number)}
	}
	z := m.unknown(m.blend(x.taint, y.taint))
	if numeric && m.modelled(x) && m.modelled(y) && (x.lanes != nil || y.lanes != nil || !x.exact || !y.exact) {
		m.evaluate(&z, op, x, y)
	}
	if compares(op) {
		z.picks, z.operands, z.rounded = pick(op, x, y)|pick(mirrored[op], y, x), 0, nil
		return z
	}
	if numeric && z.spread != common {
		z.symbol.derivation = derive(op, x, y)
	}
	if x.symbol != nil {
		z.symbol.family = x.symbol.family
	}
	if (op == token.ADD || op == token.SUB || op == token.MUL || op == token.SHL) && max(x.spread, y.spread) == unique {
		z.spread = unique
	}
	if numeric && y.constant() && y.n > 1 {
		// A remainder of the thread's own index may be a rotation.
		z.binned = z.binned || op == token.QUO && x.spread != common && !m.startsTile(x) || op == token.REM && x.spread == mixed
	}
	return z
}

// evaluate gives z its number, and takes its cause away if the ranks turn out to agree.
func (m *machine) evaluate(z *value, op token.Token, x, y value) {
	n := x.apply(op, y.number)
	switch {
	case n.exact || op == token.ADD || op == token.SUB:
		z.number = n
	case compares(op):
		if x.apply(token.SUB, y.number).differsByRank() {
			return
		}
	case n.differsByRank() || z.cause == nil:
		z.number = n
	default:
		return // the guesses may be to blame
	}
	if !z.differsByRank() {
		z.cause = nil
	}
}

var mirrored = map[token.Token]token.Token{
	token.EQL: token.EQL, token.NEQ: token.NEQ,
	token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ,
}

// pick says whether "x op y" may single out one thread, as i == k, i < 1 and i >= n-1 do.
func pick(op token.Token, x, y value) picks {
	if x.spread != unique {
		return 0
	}
	switch op {
	case token.NEQ:
		return pick(token.EQL, x, y).negated()
	case token.GEQ:
		return pick(token.LSS, x, y).negated()
	case token.GTR:
		return pick(token.LEQ, x, y).negated()
	}
	switch {
	case y.constant() && y.n == truth(op == token.LSS):
		return oneIfTrue | first
	case op == token.EQL:
		return oneIfTrue
	case y.constant() && y.n <= 0:
		return 0
	}
	return oneIfFalse
}

func (p picks) negated() picks { return p&first | p&oneIfTrue<<1 | p&oneIfFalse>>1 }

func (p picks) one(outcome bool) bool {
	if !outcome {
		p = p.negated()
	}
	return p&oneIfTrue != 0
}

func (m *machine) not(x value) value {
	z := m.binary(token.EQL, sketch.Comparable, x, constant(0))
	if z.picks = x.picks.negated(); z.symbol != nil {
		z.symbol.excludes = [2]rankSet{x.excludes(true), x.excludes(false)}
	}
	return z
}

// logical evaluates && and ||.
func (m *machine) logical(n *sketch.Node) value {
	x, and := m.eval(n.Kids[0]), n.Tok == token.LAND
	if x.constant() {
		if (x.n != 0) == and {
			return m.eval(n.Kids[1])
		}
		return x
	}
	y, cond := constant(truth(and)), x
	if !and {
		cond = m.not(x)
	}
	m.branch(n, cond, func() { y = m.eval(n.Kids[1]) }, func() {})
	if y.constant() && (y.n != 0) != and {
		return y
	}
	z := m.binary(n.Tok, sketch.Comparable, x, y)
	if z.symbol != nil {
		z.symbol.excludes[truth(and)] = x.excludes(and) | y.excludes(and)
		z.symbol.excludes[truth(!and)] = x.excludes(!and) & y.excludes(!and)
	}
	if !and {
		x.picks, y.picks = x.picks.negated(), y.picks.negated()
	}
	// One term is enough to narrow a conjunction, and all are needed to narrow its opposite.
	if z.picks = (x.picks|y.picks)&(oneIfTrue|first) | x.picks&y.picks&oneIfFalse; !and {
		z.picks = z.picks.negated()
	}
	return z
}

package effect

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// Updates at the thread's index plus constants reach an element from several threads, and have to
// do so in the threads' order. The earlier thread is the one with the greater offset. So vectors
// put all such updates off, and make them from the greatest offset to the least:
//
//	b[i] -= flux; b[i+1] += flux
//
//	bIPlus1[k] += flux; bLane[k] -= flux

// unpost turns a Post into the plain update of its lane, and notes its offsets.
func (m *Mover) unpost(s *loop.Stmt) {
	if s.Kind != loop.Eval || !loop.Is[loop.Post](s.Rhs[0]) {
		return
	}
	a, target, value := s.Rhs[0].Op.(loop.Post), s.Rhs[0].Args[1], s.Rhs[0].Args[2]
	var offsets []int64
	for _, offset := range a.Offsets {
		if n, known := offset.IntValue(); known {
			offsets = append(offsets, n)
		}
	}
	if !loop.Is[loop.Load](target) || a.Component != "" || len(offsets) != m.Dims {
		refusePost(s.Pos)
	}
	switch m.offsets[s] = offsets; a.Op {
	case ir.Set:
		*s = *loop.Assignment(target, token.ASSIGN, value).At(s.Pos)
	case ir.Add:
		*s = *loop.Assignment(target, token.ADD_ASSIGN, value).At(s.Pos)
	default:
		s.Rhs[0] = m.Runtime(string(a.Op)).Call(nil, target.Address(), value)
	}
}

func refusePost(pos token.Position) {
	ir.Refuse(pos, "on a grid, update only at the thread's index plus constants, outside inner loops; for particles or a histogram, change nothing",
		"it updates elements that other threads may")
}

// inThreadOrder sorts the statements that make the effects which have been put off. Any
// effect that was no Post is the only one on its element, and so can go anywhere.
func (m *Mover) inThreadOrder(tail []*loop.Stmt) {
	slices.SortStableFunc(tail, func(a, b *loop.Stmt) int { return slices.Compare(m.offsets[b], m.offsets[a]) })
	for k := 1; k < len(tail); k++ {
		a, b := m.offsets[tail[k-1]], m.offsets[tail[k]]
		last := len(b) - 1
		m.Overlap = m.Overlap || last >= 0 && slices.Equal(a[:last], b[:last]) && a[last] != b[last]
	}
}

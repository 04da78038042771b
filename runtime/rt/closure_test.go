package rt_test

import (
	"runtime"
	"testing"
	"weak"

	"github.com/commopt/commopt/runtime/rt"
)

type solver struct {
	edge  func() int
	cells [100]int
}

func newSolver(weight int) *solver {
	s, none := new(solver), struct{}{}
	s.edge = rt.Label("edge", func() int { _ = none; return weight * len(s.cells[:weight]) }, rt.Capture(&weight), rt.Capture(&s), rt.Capture(&none))
	return s
}

func TestAClosureShowsItsVariablesAndIsStillCollected(t *testing.T) {
	a, b := newSolver(2), newSolver(3)
	runtime.GC()
	if got := [2]int{rt.Captured[int](a.edge, "edge", 0), rt.Captured[int](b.edge, "edge", 0)}; got != [2]int{2, 3} {
		t.Errorf("got the weights %v", got)
	}
	if rt.Captured[*solver](a.edge, "edge", 1) != a || rt.Captured[*solver](a.edge, "other", 1) != nil || rt.Captured[*solver]((func() int)(nil), "edge", 1) != nil {
		t.Error("got the wrong solver")
	}
	gone := weak.Make(a)
	if runtime.GC(); gone.Value() != nil {
		t.Error("a solver that its own closure refers to is kept")
	}
}

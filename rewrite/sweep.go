package rewrite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A sweepWriter collects what the swept copy of a loop needs of its halos.
type sweepWriter struct {
	name     string
	lanes    map[*ir.Transfer][]int
	interior map[*ir.Transfer]bool
}

// sweep writes a loop twice: for the threads whose reads are at hand in slices, and for the rest.
func (e *emitter) sweep(w *loopWriter) string {
	s := &sweepWriter{e.fresh("sweep"), make(map[*ir.Transfer][]int), make(map[*ir.Transfer]bool)}
	rest := e.overRuns(w, s.name+".Rest()", w.Body)
	w.sweep = s
	swept := e.overThreads(w, w.Swept, func() string { return e.list(w.Swept) })

	var needs []string
	for _, t := range w.Split {
		if lanes := s.lanes[t]; lanes != nil {
			slices.Sort(lanes)
			var numbers []string
			for _, lane := range slices.Compact(lanes) {
				numbers = append(numbers, strconv.Itoa(lane))
			}
			needs = append(needs, fmt.Sprintf("%s.Lanes(%s)", e.handles[t], strings.Join(numbers, ", ")))
		}
		if s.interior[t] {
			needs = append(needs, e.handles[t]+".Interior()")
		}
	}
	for _, condition := range w.Provided {
		needs = append(needs, fmt.Sprintf("%s.Provided(%s)", e.rt, e.expr(condition)))
	}
	return fmt.Sprintf("%s := %s.Sweep(%s)\nfor %[1]s.Next() {\n%[4]s := %[1]s.Run()\n%[5]s}\n", s.name, e.exec, arguments(needs), e.run, swept) +
		backwards(w.Late, e.wait) + rest
}

// closed returns the text of a closed read.
func (e *emitter) closed(x *ir.Expr) string {
	a, w := x.Access, e.loop
	halo := e.handles[a.Transfer]
	switch inSweep := w.sweep != nil && slices.Contains(w.Split, a.Transfer); {
	case inSweep && a.Lane != ir.NoLane:
		return e.lane(a)
	case inSweep && a.Transfer.Strategy == string(plan.Push):
		w.sweep.interior[a.Transfer] = true
		return fmt.Sprintf("%s.Near%s(%s)", halo, suffix(a.Dims), e.exprs(x.Indices()))
	}
	w.mayFail = true
	return fmt.Sprintf("%s.Get%s(%s)", halo, suffix(a.Dims), e.exprs(x.Indices()))
}

func (e *emitter) lane(a *ir.Access) string {
	s := e.loop.sweep
	number := slices.Index(e.reaches(a.Transfer), e.reach(a.Forms))
	s.lanes[a.Transfer] = append(s.lanes[a.Transfer], number)
	source := fmt.Sprintf("%s.Lane(%s, %d)", e.handles[a.Transfer], s.name, number)
	if a.Lane == ir.Fixed {
		return e.perRun(source+"[0]", e.base(a.Array)+"Fixed")
	}
	return e.element(e.perRun(source+"[:"+e.count+"]", e.laneName(a)))
}

// laneName says which neighbour a read is of, if it is of one.
func (e *emitter) laneName(a *ir.Access) string {
	name := e.base(a.Array)
	for dim, offset := range a.Offsets {
		axis := strings.ToUpper(string([]rune(e.kernel.Index[dim].Name)[:1]))
		if n, known := offset.IntValue(); !known {
			name += axis + "Shifted"
		} else if n > 0 {
			name = fmt.Sprint(name, axis, "Plus", n)
		} else if n < 0 {
			name = fmt.Sprint(name, axis, "Minus", -n)
		}
	}
	if name == e.base(a.Array) {
		name += "Lane"
	}
	return name
}

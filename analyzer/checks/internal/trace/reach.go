package trace

import (
	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// reachPar returns the functions, among the given ones and all that they name,
// from which a chain of names leads to par or to a job of comm. No other can be the root of a fault.
func reachPar(program *sketch.Program, funcs []*sketch.Func) map[*sketch.Func]bool {
	var (
		namedBy = map[*sketch.Func][]*sketch.Func{}
		scanned = map[*sketch.Func]bool{}
		direct  []*sketch.Func
		scan    func(f *sketch.Func, n *sketch.Node)
	)
	work := append([]*sketch.Func(nil), funcs...)
	scan = func(f *sketch.Func, n *sketch.Node) {
		callee := n.Func
		if n.Op == sketch.Named || n.Op == sketch.Method {
			if path, _ := sketch.Split(n.Name); path == knowledge.Par || path == knowledge.Checkpoint || path == knowledge.Parfile || n.Name == knowledge.Comm+" Run" || n.Name == knowledge.Comm+" Main" {
				direct = append(direct, f)
			}
			callee = program.Func(n.Name)
		}
		if callee != nil {
			namedBy[callee], work = append(namedBy[callee], f), append(work, callee)
		}
		for _, kid := range n.Kids {
			scan(f, kid)
		}
	}
	for k := 0; k < len(work); k++ {
		if f := work[k]; !scanned[f] {
			scanned[f] = true
			scan(f, f.Body)
		}
	}
	reach := map[*sketch.Func]bool{}
	for k := 0; k < len(direct); k++ {
		if f := direct[k]; !reach[f] {
			reach[f], direct = true, append(direct, namedBy[f]...)
		}
	}
	return reach
}

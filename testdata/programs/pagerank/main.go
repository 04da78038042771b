// Pagerank runs the power method on a generated graph with skewed in-degrees.
//
// Communication: a scatter of Appends builds the graph; each step then reads the
// same irregular set of in-neighbours and makes two float reductions.
package main

import (
	"flag"
	"fmt"
	"math"

	"github.com/commopt/commopt/testdata/programs/pagerank/graph"

	"github.com/commopt/commopt/runtime/par"
)

const damping = 0.85

type scored struct {
	vertex int
	score  float64
}

func better(a, b scored) scored {
	if a.score > b.score || a.score == b.score && a.vertex < b.vertex {
		return a
	}
	return b
}

// pagerank returns the scores and the 1-norm of the last step's change.
func pagerank(w *par.World, g *graph.Graph, steps int) (score *par.Array[float64], delta float64) {
	n := float64(g.Vertices.Len())
	score = par.NewArray[float64](g.Vertices)
	share := par.NewArray[float64](g.Vertices)
	dangling, change := par.NewSum[float64](w), par.NewSum[float64](w)
	par.For(g.Vertices, func(v int) { score.Set(v, 1/n) })

	for range steps {
		par.For(g.Vertices, func(u int) {
			deg := g.OutDegree(u)
			if deg == 0 {
				dangling.Put(score.Get(u))
				return
			}
			share.Set(u, score.Get(u)/float64(deg))
		})
		base := (1 - damping + damping*dangling.Take()) / n
		par.For(g.Vertices, func(v int) {
			sum := 0.0
			for _, u := range g.In(v) {
				sum += share.Get(int(u))
			}
			next := base + damping*sum
			change.Put(math.Abs(next - score.Get(v)))
			score.Set(v, next)
		})
		if delta = change.Take(); delta < 1e-14 {
			break
		}
	}
	return score, delta
}

func sequential(n, steps int) []float64 {
	score := make([]float64, n)
	for v := range score {
		score[v] = 1 / float64(n)
	}
	for range steps {
		next, dangling := make([]float64, n), 0.0
		for u, s := range score {
			heads := graph.Targets(u, n)
			if len(heads) == 0 {
				dangling += s
			}
			for _, v := range heads {
				next[v] += s / float64(len(heads))
			}
		}
		for v := range next {
			next[v] = (1-damping+damping*dangling)/float64(n) + damping*next[v]
		}
		score = next
	}
	return score
}

func main() {
	n := flag.Int("n", 5003, "number of vertices")
	steps := flag.Int("steps", 20, "power iterations")
	flag.Parse()

	par.Main(func(w *par.World) error {
		g := graph.Skewed(w, *n)
		score, delta := pagerank(w, g, *steps)

		edges, mass := par.NewSum[int](w), par.NewSum[float64](w)
		hash := par.NewSum[uint64](w)
		top := par.NewReducer(w, scored{-1, -1}, better)
		par.For(g.Vertices, func(v int) {
			s := score.Get(v)
			edges.Put(len(g.In(v)))
			mass.Put(s)
			top.Put(scored{v, s})
			hash.Put(graph.Hash(graph.Hash(uint64(v)) ^ math.Float64bits(s)))
		})
		total, best := mass.Take(), top.Take()
		w.Printf("edges %d change %v mass %v\n", edges.Take(), delta, total)
		w.Printf("top vertex %d score %v\nhash %016x\n", best.vertex, best.score, hash.Take())

		if math.Abs(total-1) > 1e-9 {
			return fmt.Errorf("the scores sum to %v", total)
		}
		if *n <= 20000 {
			want := sequential(*n, *steps)
			for v, s := range score.Gather() {
				if math.Abs(s-want[v]) > 1e-12 {
					return fmt.Errorf("vertex %d: score %v, want %v", v, s, want[v])
				}
			}
		}
		return nil
	})
}

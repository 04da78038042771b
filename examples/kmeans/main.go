// Kmeans clusters points by Lloyd's algorithm, from a farthest-first start. It
// checks that no step makes the clustering worse.
//
//	commopt run -n 4 ./examples/kmeans [-k 3] [-columns x,y] [-o clusters.csv] [FILE]
//
// FILE is a CSV or TSV table with a point in each row. Without it, points are generated.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/commopt/commopt/runtime/par"
)

// A point has zeros after its coordinates. The small type spares most tables the cost of those.
type point interface{ [few]float64 | [many]float64 }

const few, many = 4, 32

func squaredDistance[P point](a, b P) (sum float64) {
	for d := range len(a) {
		sum += (a[d] - b[d]) * (a[d] - b[d])
	}
	return sum
}

// sample draws point i from one of k overlapping clouds.
func sample(random par.Random, i, k int) (p [few]float64) {
	clouds, noise := random.Stream(0), random.Stream(1)
	cloud := random.IntN(i, k)
	for d := range p {
		p[d] = 8*clouds.Float64(cloud*few+d) + noise.NormFloat64(i*few+d)
	}
	return p
}

func nearest[P point](p P, centres []P) (best int, distance float64) {
	distance = math.Inf(1)
	for c, centre := range centres {
		if d := squaredDistance(p, centre); d < distance {
			best, distance = c, d
		}
	}
	return best, distance
}

// spreadOut adds the point that is farthest from all centres, until there are k.
func spreadOut[P point](w *par.World, points *par.Array[P], centres []P, k int) []P {
	for farthest := par.NewArgMax[float64](w); len(centres) < k; {
		par.For(points.Domain(), func(i int) {
			_, distance := nearest(points.Get(i), centres)
			farthest.Put(i, distance)
		})
		i, _ := farthest.Take()
		centres = append(centres, points.Get(i))
	}
	return centres
}

// improve moves each centre to the mean of its points, and returns what they cost before.
func improve[P point](w *par.World, points *par.Array[P], centres []P) float64 {
	cost, dimensions := par.NewSum[float64](w), len(centres[0])
	members, positions := par.NewSums[int](w, len(centres)), par.NewSums[float64](w, len(centres)*dimensions)
	par.For(points.Domain(), func(i int) {
		p := points.Get(i)
		c, distance := nearest(p, centres)
		cost.Put(distance)
		members.Put(c, 1)
		for d := range len(p) {
			positions.Put(c*len(p)+d, p[d])
		}
	})
	counts, sums := members.Take(), positions.Take()
	for at, sum := range sums {
		if c := at / dimensions; counts[c] > 0 {
			centres[c][at%dimensions] = sum / float64(counts[c])
		}
	}
	return cost.Take() / float64(points.Len())
}

// separation is near 1 if points are much closer to their own centre than to the next.
func separation[P point](w *par.World, points *par.Array[P], centres []P) float64 {
	scratch, sum := par.NewScratch[float64](w), par.NewSum[float64](w)
	par.For(points.Domain(), func(i int) {
		distances := scratch.Make(len(centres))
		for c, centre := range centres {
			distances[c] = squaredDistance(points.Get(i), centre)
		}
		slices.Sort(distances)
		sum.Put(1 - math.Sqrt(distances[0]/distances[1]))
	})
	return sum.Take() / float64(points.Len())
}

var (
	n     = flag.Int("n", 5000, "points to generate")
	k     = flag.Int("k", 7, "clusters")
	steps = flag.Int("steps", 6, "most iterations")
	limit = flag.Duration("limit", time.Hour, "start no iteration after this time")
	seed  = flag.Uint64("seed", 1, "of the points; 0 takes one from the time of day")
	names = flag.String("columns", "", "the table's `columns` to use, by name or number, with commas between; by default those that hold numbers, but for ids")
	start = flag.String("centres", "", "a `table` of centres to start from, with the same columns")
	out   = flag.String("o", "", "write each row's cluster and distance to this `table`")
)

func cluster[P point](w *par.World, points *par.Array[P], source string, columns []string) error {
	if *k < 2 || points.Len() < *k {
		return fmt.Errorf("-k has to be from 2 to the number of points, %d", points.Len())
	}
	centres := points.GatherSlice(points.Domain().Slice(0, 1))
	if *start != "" {
		given, err := readPoints[P](w, *start, columns)
		if err != nil {
			return err
		}
		centres = given.Gather()
	}
	centres = spreadOut(w, points, centres, *k)

	previous := math.Inf(1)
	for step := 1; step <= *steps && w.Clock() < *limit; step++ {
		mean := improve(w, points, centres)
		w.Printf("step %d: mean squared distance %v\n", step, mean)
		if !(mean <= previous*(1+1e-12)) {
			return fmt.Errorf("step %d made the clustering worse", step)
		}
		previous = mean
	}
	w.Printf("%s: separation %v\n", source, separation(w, points, centres))
	return writeClusters(w, *out, points, centres)
}

func run(w *par.World) error {
	if flag.NArg() > 1 {
		return errors.New("give at most one file, after the flags")
	} else if flag.NArg() == 1 {
		return clusterTable(w, flag.Arg(0))
	}
	random := par.Random(*seed)
	if random == 0 {
		random = par.Random(time.Now().UnixNano())
	}
	random = par.Broadcast(w, random)
	points := par.NewArray[[few]float64](par.Block(w, max(*n, 0)))
	par.For(points.Domain(), func(i int) { points.Set(i, sample(random, i, max(*k, 1))) })
	return cluster(w, points, fmt.Sprint("seed ", random), nil)
}

func main() {
	flag.Parse()
	par.Main(run)
}

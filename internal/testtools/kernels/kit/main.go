package kit

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/commopt/commopt/runtime/par"
)

// A Pair is a kernel and its twin.
type Pair struct {
	Seed      uint64
	Size      Size // at which it is timed
	Kernel    func(*par.World, *Trial)
	Twin      func(*Trial)
	ExactTwin func(*Trial) // if not nil, it has the right bits and Twin has not
}

// A Job says how to run a pair.
type Job struct {
	Seed          uint64
	Size          Size
	Ranks, Rounds int
	Enough        float64 // if positive, a ratio that is so far off that it needs no more rounds
}

func (j Job) String() string {
	return fmt.Sprintf("kernel %d at size %d,%d,%d on %d ranks", j.Seed, j.Size[0], j.Size[1], j.Size[2], j.Ranks)
}

// Times has the least that each step took in any round. Steps may differ in their work.
type Times [Steps]time.Duration

// Steady returns the mean of the steps after the first two, in which swapped arrays are new.
func (t Times) Steady() time.Duration {
	var sum time.Duration
	for _, step := range t[2:] {
		sum += step
	}
	return max(sum/(Steps-2), 1)
}

// Lower takes over those times of another round that are less.
func (t *Times) Lower(round Times) {
	for step, took := range round {
		if t[step] == 0 || took < t[step] {
			t[step] = took
		}
	}
}

// A Result is what a job found.
type Result struct {
	Kernel, Twin Times
	Failure      string // "" if the bits are the same
}

// Ratio is a steady step of the kernel over one of its twin.
func (r Result) Ratio() float64 { return float64(r.Kernel.Steady()) / float64(r.Twin.Steady()) }

// First is the kernel's first step over a steady one.
func (r Result) First() float64 { return float64(r.Kernel[0]) / float64(r.Kernel.Steady()) }

// Main compares and times each pair, and prints a line for it.
func Main(pairs []Pair) {
	log.SetFlags(0)
	var job Job
	flag.IntVar(&job.Ranks, "n", 1, "ranks")
	flag.IntVar(&job.Rounds, "rounds", 10, "runs of the kernel and its twin, of which the best counts")
	flag.Func("size", "the extents, as `n0,n1,n2`", func(text string) error {
		_, err := fmt.Sscanf(text, "%d,%d,%d", &job.Size[0], &job.Size[1], &job.Size[2])
		return err
	})
	profile := flag.String("cpuprofile", "", "write a profile to `file`")
	serves := flag.Bool("jobs", false, "read a list of jobs, and write a line for each, in JSON")
	flag.Parse()
	if *serves {
		serve(pairs)
		return
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err == nil {
			err = pprof.StartCPUProfile(file)
		}
		if err != nil {
			log.Fatal(err)
		}
		defer pprof.StopCPUProfile()
	}
	for _, p := range pairs {
		job := job
		if job.Seed = p.Seed; job.Size == (Size{}) {
			job.Size = p.Size
		}
		r := p.run(job)
		if r.Failure != "" {
			log.Fatalf("%v: %s", job, r.Failure)
		}
		fmt.Printf("%v: %v a step, %.2f of its twin; the first takes %.1f steps\n", job, r.Kernel.Steady(), r.Ratio(), r.First())
	}
}

// patience is far more than any job needs; it turns a hang into a report.
const patience = 2 * time.Minute

func serve(pairs []Pair) {
	var jobs []Job
	if err := json.NewDecoder(os.Stdin).Decode(&jobs); err != nil {
		log.Fatal(err)
	}
	for _, job := range jobs {
		watchdog := time.AfterFunc(patience, func() {
			debug.SetTraceback("all")
			panic("the kernel hangs")
		})
		result := pairs[slices.IndexFunc(pairs, func(p Pair) bool { return p.Seed == job.Seed })].run(job)
		watchdog.Stop()
		if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
			log.Fatal(err)
		}
	}
}

// run lets the twin and the kernel take turns, so that other programs' load falls on both.
func (p Pair) run(job Job) (r Result) {
	// Collecting between rounds keeps the collector out of the steps, unless they make garbage.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(256 << 20))
	for round := range job.Rounds {
		twin := &Trial{Size: job.Size}
		p.Twin(twin)
		r.Twin.Lower(Times(twin.steps))

		ranks := make([]Trial, job.Ranks)
		if err := par.Run(job.Ranks, func(w *par.World) error {
			t := &ranks[w.Rank()]
			if t.Size = job.Size; w.Size() > 1 {
				t.barrier = w.Barrier
			}
			p.Kernel(w, t)
			return nil
		}); err != nil {
			return Result{Failure: err.Error()}
		}
		var slowest Times
		for _, t := range ranks {
			for step, took := range t.steps {
				slowest[step] = max(slowest[step], took)
			}
		}
		r.Kernel.Lower(slowest)

		if round == 0 {
			if r.Failure = p.compare(ranks, twin); r.Failure != "" {
				return r
			}
		}
		runtime.GC()
		if job.Enough > 0 && r.Ratio() > job.Enough {
			break
		}
	}
	return r
}

func (p Pair) compare(ranks []Trial, twin *Trial) string {
	if p.ExactTwin != nil {
		twin = &Trial{Size: twin.Size}
		p.ExactTwin(twin)
	}
	for rank, t := range ranks {
		if d := difference(t.kept, twin.kept); d != "" {
			return fmt.Sprintf("on rank %d, %s", rank, d)
		}
	}
	return ""
}

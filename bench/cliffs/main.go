// Cliffs compares ways to write one computation, or two that do the same work. A small
// change to a block should make a small change to its time and memory.
//
//	go run ./bench/cliffs [-n RANKS] [-rounds N] [FORM...]
//
// The forms are in the folder probe. Each runs in a job of its own, so that its peak memory is
// its own. The table gives a form's steady step and its memory over those of the fast form, and
// its first step over a steady one. Forms that compute the same have to give the same bits.
package main

import (
	"flag"
	"fmt"
	"slices"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
)

// A pair names two forms of the probe: one that could be slow, and the one to hold it to.
type pair struct {
	form, fast string
	same       bool // their results are
}

var pairs = []pair{
	{"boundary-table", "boundary-variables", true},
	{"five-colours", "four-colours", false},
	{"dots-one-block", "dots-many-blocks", true},
	{"axpy-one-block", "axpy-many-blocks", true},
	{"row-by-count", "row-plain", true},
	{"row-by-range", "row-plain", true},
	{"row-by-range-to-second", "row-by-count-to-second", true},
	{"box-loops", "box-written-out", true},
	{"cyclic", "stencil", true},
	{"shrinking", "stencil", false},
	{"cyclic-shrinking", "stencil", false},
	{"branch", "stencil", true},
	{"defer", "stencil", true},
	{"read-own-write", "stencil", false},
	{"flux", "stencil", false},
	{"thin", "stencil", false},
	{"scale-rows", "scale-elements", true},
	{"sync", "two-blocks", true},
}

const (
	limit      = 1.5 // of time and memory, over the fast form's
	firstLimit = 3   // of a first step over a steady one

	syncThreads, bytesLimit = 1 << 18, 1024 // in batched mode, for each thread
)

var ranks = flag.Int("n", 1, "the `number` of ranks")

func main() { rig.Main("cliffs", 3, run) }

// figures are those of a form, by round.
type figures struct {
	first, steady, megabytes table.Series
	digest                   string
}

func (f *figures) measure(r *rig.Rig, job ...string) error {
	var first, steady, megabytes float64
	_, err := r.Measure(r.Launch(*ranks, "auto", job...), "%g ms at first, %g ms/step, %g MB, digest %s", &first, &steady, &megabytes, &f.digest)
	f.first, f.steady, f.megabytes = append(f.first, first), append(f.steady, steady), append(f.megabytes, megabytes)
	return err
}

func run(r *rig.Rig) error {
	chosen, err := rig.Choose("form", pairs, func(p pair) string { return p.form }, flag.Args())
	if err != nil {
		return err
	}
	if err := r.BuildGo(); err != nil {
		return err
	}
	if err := r.BuildPar("par", "./bench/cliffs/probe"); err != nil {
		return err
	}
	probe := r.Path("par", "probe")
	fmt.Printf("%s\n\nRanks: %d.\n\n", r.Setting(), *ranks)
	table.Header("form", "ms a step", "fast form", "time over it", "memory over it", fmt.Sprint("at most ", limit), "first step over steady", fmt.Sprint("at most ", firstLimit))
	for _, p := range chosen {
		of := map[string]*figures{p.form: {}, p.fast: {}}
		for round := range r.Rounds {
			for _, name := range rig.Turns(round, []string{p.form, p.fast}) {
				if err := of[name].measure(r, probe, name); err != nil {
					return err
				}
			}
		}
		form, fast := of[p.form], of[p.fast]
		if p.same && form.digest != fast.digest {
			return fmt.Errorf("%s and %s have different results", p.form, p.fast)
		}
		times, first := form.steady.Over(fast.steady), form.first.Over(form.steady)
		met, memory := times.Median() <= limit, table.Series(nil)
		if fast.megabytes.Median() > 0 { // the system says
			memory = form.megabytes.Over(fast.megabytes)
			met = met && memory.Median() <= limit
		}
		table.Row(p.form, form.steady, p.fast, times.Spread(), memory, table.Verdict(met), first, table.Verdict(first.Median() <= firstLimit))
	}
	if slices.ContainsFunc(chosen, func(p pair) bool { return p.form == "sync" }) {
		return batchedMemory(r, probe)
	}
	return nil
}

// batchedMemory shows what it costs to keep a thread that waits at a Sync.
func batchedMemory(r *rig.Rig, probe string) error {
	var waiting, apart figures
	if err := waiting.measure(r, "-mode", "batched", probe, "-steps", "2", "sync"); err != nil {
		return err
	}
	if err := apart.measure(r, "-mode", "batched", probe, "-steps", "2", "two-blocks"); err != nil {
		return err
	}
	bytes := (waiting.megabytes[0] - apart.megabytes[0]) * 1e6 / float64(syncThreads / *ranks)
	fmt.Printf("\nIn batched mode, sync takes %s MB, which is %.0f bytes a thread more than two-blocks; at most %d: %s.\n",
		waiting.megabytes, bytes, bytesLimit, table.Verdict(bytes <= bytesLimit))
	return nil
}

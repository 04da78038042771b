// Package crosscheck holds commopt to its promise on random programs: rewritten
// code is formatted, passes go vet and builds, and every mode on every number of
// ranks observes the same bits as the sequential reference.
//
// Many programs go into one build. Each runs batched and compiled on 1 to 7 ranks, and naive once,
// over a transport that delays and reorders messages. A quarter of the runs use synchronous sends,
// and another quarter share memory, where even the smallest arrays are read in place. Under that
// jitter the seed, and not the clock, decides the trials; it also chooses tiny tiles, and in half
// the runs deep halos.
//
// Every rank has to see the reference's arrays, reducers and count of side effects. A program that
// goes out of range has to fail in every mode, and name a line of its source. The files in testdata
// are written traps, programs that once failed, and constructs that must not stay batched.
package crosscheck

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/testtools/crosscheck/driver"
	"github.com/commopt/commopt/internal/testtools/randprog"
)

const maxRanks = 7

// A Failure is a program that commopt gets wrong.
type Failure struct {
	Program randprog.Program
	Kind    string // the same for failures that look alike
	Detail  string
	Run     *driver.Run // nil if the program did not get as far as running
}

func (f Failure) String() string {
	where := f.Program.Name
	if f.Run != nil {
		where = f.Run.String()
	}
	return fmt.Sprintf("%s\n%s\n%s", f.Kind, where, f.Detail)
}

// A Tally counts what has been checked.
type Tally struct {
	Programs, Runs   int
	Blocks, Compiled int
	Fallbacks        int64 // guards that failed, over all runs
	Strategies       map[plan.Strategy]int
	Optimizations    map[string]int // the loops that each has changed
	Reasons          map[string]int // why blocks stayed batched
	Batched          []string       // the programs in which a block stayed batched, or a guard failed
	Failures         []Failure
}

func (t *Tally) String() string {
	return fmt.Sprintf("%d programs, %d blocks, %d compiled (%.1f%%), %d runs, %d fallbacks, %d failures",
		t.Programs, t.Blocks, t.Compiled, 100*float64(t.Compiled)/float64(max(t.Blocks, 1)), t.Runs, t.Fallbacks, len(t.Failures))
}

func (t *Tally) count(b *plan.Block) {
	if t.Strategies == nil {
		t.Strategies, t.Optimizations, t.Reasons = map[plan.Strategy]int{}, map[string]int{}, map[string]int{}
	}
	t.Blocks++
	if b.Mode != plan.Compiled {
		t.Reasons[generalize(b.Reason)]++
		t.Batched = append(t.Batched, strings.TrimSuffix(filepath.Base(b.Pos.Filename), ".go"))
		return
	}
	t.Compiled++
	for _, arc := range b.Arcs {
		t.Strategies[arc.Strategy]++
	}
	for _, note := range b.Loops {
		if note.Advice == "" {
			t.Optimizations[note.Optimization]++
		}
	}
}

// Generate returns the program for a seed.
func Generate(seed uint64) randprog.Program {
	return randprog.Generate(fmt.Sprint("P", seed), seed, nil)
}

// Check builds the programs together, runs them, and adds what it finds to t.
// An error means that it could not tell.
func (t *Tally) Check(ctx context.Context, programs []randprog.Program) error {
	t.Programs += len(programs)
	return t.check(ctx, programs, allRuns)
}

func allRuns(program string) (runs []driver.Run) {
	jitter := uint64(0)
	for _, c := range program {
		jitter = jitter*31 + uint64(c)
	}
	add := func(mode string, ranks int) {
		runs = append(runs, driver.Run{Program: program, Mode: mode, Ranks: ranks, Jitter: jitter + uint64(len(runs))})
	}
	for _, mode := range []string{"batched", "compiled"} {
		for ranks := 1; ranks <= maxRanks; ranks++ {
			add(mode, ranks)
		}
	}
	add("naive", 2+int(jitter%(maxRanks-1)))
	return runs
}

var particulars = regexp.MustCompile(`\S*\.go:[\d:]+ ?|\bP\d\w*|0x[0-9a-f]+|-?\d+`)

// generalize returns the first line of a message without its numbers and places.
func generalize(message string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return particulars.ReplaceAllString(line, "")
}

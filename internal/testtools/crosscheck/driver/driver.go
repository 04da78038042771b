// Package driver is the main function of a binary that holds random programs. It
// runs them in process, and reports what each run observed.
package driver

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/commopt/commopt/internal/testtools/randprog/kit"
	"github.com/commopt/commopt/runtime/par"
)

// A Program is what each rank runs.
type Program func(*par.World, *kit.Trace)

// A Run says how to run a program.
type Run struct {
	Program string
	Mode    string
	Ranks   int
	Jitter  uint64
}

func (r Run) String() string {
	return fmt.Sprintf("-mode %s -n %d -jitter %d %s", r.Mode, r.Ranks, r.Jitter, r.Program)
}

// A Result is what a run observed.
type Result struct {
	Lines     []string
	Err       string
	Fallbacks int64
}

// patience is far more than any program needs; it turns a hang into a report.
const patience = 30 * time.Second

// Main runs the program named on the command line and prints its trace. With
// none named, it reads Runs from standard input and writes Results, as JSON.
func Main(programs map[string]Program) {
	var run Run
	flag.StringVar(&run.Mode, "mode", "compiled", "naive, batched or compiled")
	flag.IntVar(&run.Ranks, "n", 3, "ranks")
	flag.Uint64Var(&run.Jitter, "jitter", 1, "seed of the transport's delays")
	flag.Parse()
	if run.Program = flag.Arg(0); run.Program != "" {
		result := observe(programs, run)
		for _, line := range result.Lines {
			fmt.Println(line)
		}
		if result.Err != "" {
			log.Fatal(result.Err)
		}
		return
	}
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); in.More(); {
		if err := in.Decode(&run); err != nil {
			log.Fatal(err)
		}
		if err := out.Encode(observe(programs, run)); err != nil {
			log.Fatal(err)
		}
	}
}

func observe(programs map[string]Program, run Run) (result Result) {
	program := programs[run.Program]
	if program == nil {
		log.Fatalf("no program %s", run.Program)
	}
	watchdog := time.AfterFunc(patience, func() {
		debug.SetTraceback("all")
		panic("the program hangs")
	})
	defer watchdog.Stop()

	var (
		mu     sync.Mutex
		traces [][]string
		ticks  atomic.Int64
		err    error
	)
	result.Fallbacks, err = execute(run, func(w *par.World) error {
		trace := kit.Trace{Ticks: &ticks}
		program(w, &trace)
		mu.Lock()
		defer mu.Unlock()
		traces = append(traces, trace.Lines)
		return nil
	})
	if err != nil {
		result.Err = err.Error()
		return result
	}
	// Ranks that disagree make the trace too long.
	result.Lines = slices.Concat(slices.CompactFunc(traces, slices.Equal)...)
	result.Lines = append(result.Lines, fmt.Sprint("side effects = ", ticks.Load()))
	return result
}

// Modes runs the same binaries compiled, batched and naive, in turn, and prints
// a table of their times and message counts.
//
//	go run ./bench/modes [-n RANKS] [-transport T] [-runs N] [NAME...]
//
// A time is that of the whole job, from launch to exit, and the best of the runs.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/launch"
	"github.com/commopt/commopt/internal/testtools/scratch"
	"github.com/commopt/commopt/runtime/comm"
)

// The sizes are those at which naive mode takes seconds.
var workloads = []struct{ folder, args string }{
	{"examples/pagerank", "-n 10000 -steps 10 -tolerance 0"},
	{"testdata/programs/figure", "-n 200000"},
	{"testdata/programs/heat2d", "-n 512 -steps 100"},
	{"examples/wave", "-n 32 -steps 20"},
	{"examples/nbody", "-n 300 -steps 5"},
	{"testdata/programs/listrank", "-n 40000"},
	{"testdata/programs/histogram", "-n 1100000"},
}

var modes = []settings.Mode{settings.Naive, settings.Batched, settings.Compiled}

type measure struct {
	time     time.Duration
	messages int64
	output   string
}

func main() {
	log.SetFlags(0)
	opts := launch.Options{Settings: settings.Defaults()}
	opts.Transport = settings.TCP
	flag.IntVar(&opts.Ranks, "n", 2, "processes")
	flag.Var(&opts.Transport, "transport", "auto, tcp or shm")
	runs := flag.Int("runs", 3, "runs of each mode")
	flag.Parse()

	fmt.Println("| program | naive | batched | compiled | gain over naive | gain over batched | messages, naive | batched | compiled |")
	fmt.Println("| --- |" + strings.Repeat(" ---: |", 8))
	for _, w := range workloads {
		name := path.Base(w.folder)
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), name) {
			continue
		}
		best, err := compare(context.Background(), opts, w.folder, strings.Fields(w.args), max(*runs, 1))
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		naive, batched, compiled := best[0].time.Seconds(), best[1].time.Seconds(), best[2].time.Seconds()
		fmt.Printf("| `%s %s` | %.3g s | %.3g s | %.3g s | %.0f× | %.1f× | %d | %d | %d |\n", name, w.args,
			naive, batched, compiled, naive/compiled, batched/compiled, best[0].messages, best[1].messages, best[2].messages)
	}
}

// compare returns the best run of each mode, having checked that all agree.
func compare(ctx context.Context, opts launch.Options, folder string, args []string, runs int) ([]measure, error) {
	binary, cleanup, err := optimize.Executable(ctx, nil, []string{path.Join(scratch.Commopt, folder)}, 0, os.Stderr)
	if err != nil {
		return nil, err
	}
	defer cleanup()

	best := make([]measure, len(modes))
	for run := range 1 + runs {
		// The first run only counts: -stats reads the clock at every wait.
		if opts.StatsFile = ""; run == 0 {
			opts.StatsFile = filepath.Join(filepath.Dir(binary), "stats.json")
		}
		for i, mode := range modes {
			opts.Mode = mode
			m, err := timed(ctx, opts, binary, args)
			if err != nil {
				return nil, fmt.Errorf("%v: %w", mode, err)
			}
			if run == 0 {
				best[i] = m
			} else if run == 1 || m.time < best[i].time {
				best[i].time = m.time
			}
			if m.output != best[0].output {
				return nil, fmt.Errorf("%v prints\n%sbut %v prints\n%s", mode, m.output, modes[0], best[0].output)
			}
		}
	}
	return best, nil
}

func timed(ctx context.Context, opts launch.Options, binary string, args []string) (measure, error) {
	var output strings.Builder
	start := time.Now()
	status, err := launch.Run(ctx, opts, binary, args, nil, &output, os.Stderr)
	elapsed := time.Since(start)
	if err != nil {
		return measure{}, err
	} else if status != 0 {
		return measure{}, fmt.Errorf("exit status %d", status)
	}
	if opts.StatsFile == "" {
		return measure{time: elapsed, output: output.String()}, nil
	}
	var stats comm.Stats
	data, err := os.ReadFile(opts.StatsFile)
	if err == nil {
		err = json.Unmarshal(data, &stats)
	}
	return measure{elapsed, stats.Messages, output.String()}, err
}

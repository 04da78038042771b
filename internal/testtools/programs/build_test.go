package programs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/testtools/bundle"
	"github.com/commopt/commopt/internal/testtools/scratch"
	"github.com/commopt/commopt/runtime/comm"
)

// A program is a main package, by its folder in the module.
type program string

// small holds arguments with which naive mode finishes at once, and some ranks
// own next to nothing.
var small = map[program]string{
	"examples/align":               "-n 23",
	"examples/cg":                  "-n 5",
	"examples/channel":             "-n 7 -steps 4",
	"examples/components":          "-n 61",
	"examples/euler":               "-n 7 -steps 3",
	"examples/fem":                 "-n 4 -restart 4 -tolerance 1e-3",
	"examples/dct":                 "-n 12 -tile 4",
	"examples/kmeans":              "-n 120 -k 3 -steps 3",
	"examples/lu":                  "-n 9 -block 2",
	"examples/multigrid":           "-n 16 -steps 2",
	"examples/nascg":               "-n 12 -steps 1",
	"examples/nasft":               "-n 4",
	"examples/nasis":               "-n 301",
	"examples/nasmg":               "-n 4 -steps 1",
	"examples/nbody":               "-n 17 -steps 3",
	"examples/pagerank":            "-n 90 -steps 4 -tolerance 0",
	"examples/paths":               "-n 150",
	"examples/triangles":           "-n 23",
	"examples/wave":                "-n 8 -steps 2",
	"examples/wordcount":           "-n 100000 -vocabulary 300",
	"testdata/programs/adi":        "-n 9 -steps 2",
	"testdata/programs/cg":         "-n 61 -steps 4",
	"testdata/programs/fft":        "-n 64",
	"testdata/programs/figure":     "-n 101",
	"testdata/programs/gather":     "-n 101 -steps 3",
	"testdata/programs/heat2d":     "-n 11 -steps 10",
	"testdata/programs/histogram":  "-n 301 -bins 7",
	"testdata/programs/life":       "-n 7 -steps 4",
	"testdata/programs/listrank":   "-n 101",
	"testdata/programs/lookup":     "-n 9 -points 200",
	"testdata/programs/loops":      "-n 17",
	"testdata/programs/lu":         "-n 9",
	"testdata/programs/pagerank":   "-n 61 -steps 3",
	"testdata/programs/plasma":     "-n 100 -steps 3",
	"testdata/programs/redblack":   "-n 9 -steps 3",
	"testdata/programs/samplesort": "-n 301 -buckets 5",
	"testdata/programs/sweeps":     "-n 9 -steps 8",
	"testdata/programs/triangles":  "-n 201",
	"testdata/programs/unionfind":  "-n 61",
}

// Building the programs takes most of the time, so only these are tested unless COMMOPT_TEST_LONG is set.
var usual = []program{
	"examples/cg", "examples/pagerank", "testdata/programs/figure", "testdata/programs/gather",
	"testdata/programs/heat2d", "testdata/programs/listrank",
}

func (p program) require(t *testing.T) {
	t.Helper()
	if _, built := small[p]; !built {
		t.Skipf("set COMMOPT_TEST_LONG=1 to build %s", p)
	}
}

var (
	update = flag.Bool("update", false, "rewrite the files in testdata")

	long = os.Getenv("COMMOPT_TEST_LONG") != ""

	root, binaries string
	planned        *optimize.Plan
)

func TestMain(m *testing.M) {
	if flag.Parse(); !*update && !long {
		maps.DeleteFunc(small, func(p program, _ string) bool { return !slices.Contains(usual, p) })
	}
	var err error
	if binaries, err = os.MkdirTemp("", "programs-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(binaries)
	if err := build(context.Background()); err != nil {
		log.Panic(err)
	}
	m.Run()
}

func build(ctx context.Context) (err error) {
	if root, err = scratch.Root(); err != nil {
		return err
	}
	g, err := gocmd.New(ctx, root, nil)
	if err != nil {
		return err
	}
	if planned, err = optimize.NewPlan(ctx, g.WithVectors(), []string{"./examples/...", "./testdata/programs/..."}, optimize.Options{}); err != nil {
		return err
	}
	files, err := planned.Rewrite()
	if err != nil {
		return err
	}
	var folders []string
	for _, p := range slices.Sorted(maps.Keys(small)) {
		folders = append(folders, string(p))
	}
	return errors.Join(
		planned.Check(ctx, g, os.Stderr),
		bundle.Build(ctx, filepath.Join(binaries, "rewritten"), bundle.Options{Folders: folders, Files: files, Vectors: true}),
		bundle.Build(ctx, filepath.Join(binaries, "reference"), bundle.Options{Folders: folders, Reference: true}),
	)
}

func forEach(t *testing.T, test func(*testing.T, program)) {
	for p := range small {
		t.Run(string(p), func(t *testing.T) {
			t.Parallel()
			test(t, p)
		})
	}
}

func (p program) binary(kind string) string {
	return bundle.Binary(filepath.Join(binaries, kind), string(p))
}

// output runs a binary alone, with COMMOPT_* settings such as "N=3".
func (p program) output(t *testing.T, kind, args string, settings ...string) string {
	t.Helper()
	p.require(t)
	cmd := exec.CommandContext(t.Context(), p.binary(kind), strings.Fields(args)...)
	cmd.Env = os.Environ()
	for _, s := range settings {
		cmd.Env = append(cmd.Env, "COMMOPT_"+s)
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s %s %v: %v\n%s", p, args, settings, err, &stderr)
	}
	return string(out)
}

// stats runs p on in-process ranks, and returns what it sent.
func (p program) stats(t *testing.T, mode string, ranks int, args string) (stats comm.Stats) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "stats.json")
	p.output(t, "rewritten", args, "MODE="+mode, fmt.Sprint("TEST_IN_PROCESS=", ranks), "STATS="+file)
	if err := json.Unmarshal([]byte(contents(t, file)), &stats); err != nil {
		t.Fatal(err)
	}
	return stats
}

func contents(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

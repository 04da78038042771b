package rewrite_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/command/save"
	"github.com/commopt/commopt/internal/testtools/bundle"
	"github.com/commopt/commopt/internal/testtools/scratch"
	"github.com/commopt/commopt/rewrite"
	"github.com/commopt/commopt/runtime/comm"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const sources = "testdata/src/"

// programs are in sources. All but "batched" are wholly compiled.
var programs = []string{"strategies", "control", "indirect", "overlap", "helpers", "values", "lists", "chains", "batched"}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// TestGolden compares the listings with the golden files, and then builds and runs those.
func TestGolden(t *testing.T) {
	t.Parallel()
	ctx, root, dir := t.Context(), must(scratch.Root()), t.TempDir()
	var folders, packages []string
	for _, name := range programs {
		folders, packages = append(folders, sources+name), append(packages, "./"+sources+name)
	}
	g := must(gocmd.New(ctx, root, nil))
	goldens, files := make(map[string]string), save.Files{}
	plan := must(optimize.NewPlan(ctx, g, packages, optimize.Options{}))
	checkLines(t, plan)
	for name, got := range must(rewrite.Listing(plan.Plans)) {
		if goldens[name] = name + ".golden"; *update {
			must(0, os.WriteFile(goldens[name], got, 0o666))
		}
		if files[name], _ = os.ReadFile(goldens[name]); !bytes.Equal(got, files[name]) {
			t.Errorf("%s is not rewritten as in %s; run this test with -update, and read the difference", name, goldens[name])
		}
	}
	overlay := filepath.Join(dir, "overlay.json")
	must(0, os.WriteFile(overlay, must(json.Marshal(map[string]map[string]string{"Replace": goldens})), 0o666))
	g = must(gocmd.New(ctx, root, []gocmd.Flag{{Name: "overlay", Value: overlay}})).WithoutFusing()

	if err := g.Run(ctx, t.Output(), t.Output(), "vet", packages...); err != nil {
		t.Fatal(err)
	}
	must(0, bundle.Build(ctx, filepath.Join(dir, "golden"), bundle.Options{Folders: folders, Files: files, Unoptimized: true}))
	must(0, bundle.Build(ctx, filepath.Join(dir, "reference"), bundle.Options{Folders: folders, Reference: true, Unoptimized: true}))

	// Jitter makes a job mostly wait, so they run side by side whatever -parallel says.
	var running sync.WaitGroup
	for _, name := range programs {
		running.Go(func() { t.Run(name, func(t *testing.T) { compareWithReference(t, dir, name) }) })
	}
	running.Wait()
}

func compareWithReference(t *testing.T, dir, name string) {
	want, file := output(t, bundle.Binary(filepath.Join(dir, "reference"), sources+name)), filepath.Join(t.TempDir(), "stats.json")
	for _, mode := range []string{"compiled", "batched", "naive"} {
		for _, ranks := range []int{1, 2, 4, 7} {
			n := fmt.Sprint("N=", ranks)
			if ranks > 2 {
				n = fmt.Sprint("TEST_IN_PROCESS=", ranks)
			}
			got := output(t, bundle.Binary(filepath.Join(dir, "golden"), sources+name), "MODE="+mode, n, fmt.Sprint("JITTER=", ranks), "STATS="+file)
			if got != want {
				t.Errorf("%s, %d ranks:\n%s\nwant:\n%s", mode, ranks, got, want)
			}
			var stats comm.Stats
			must(0, json.Unmarshal(must(os.ReadFile(file)), &stats))
			if mode == "compiled" && name != "batched" && stats.Parks+stats.Barriers+stats.Fallbacks > 0 {
				t.Errorf("%d ranks: %d parks, %d barriers, %d fallbacks", ranks, stats.Parks, stats.Barriers, stats.Fallbacks)
			}
		}
	}
}

// binaries is the folder of the programs that build returns.
var binaries string

func TestMain(m *testing.M) {
	binaries = must(os.MkdirTemp("", "rewrite-"))
	defer os.RemoveAll(binaries)
	m.Run()
}

var buildAll = sync.OnceValue(func() error {
	ctx, opts := context.Background(), bundle.Options{Vectors: true}
	var packages []string
	for _, name := range []string{"failures", "traces", "steady", "dropped", "chained"} {
		opts.Folders, packages = append(opts.Folders, sources+name), append(packages, "./"+sources+name)
	}
	g := must(gocmd.New(ctx, must(scratch.Root()), nil)).WithVectors()
	p := must(optimize.NewPlan(ctx, g, packages, optimize.Options{}))
	opts.Files = must(p.Rewrite())
	return errors.Join(p.Check(ctx, g, os.Stderr), bundle.Build(ctx, binaries, opts))
})

// build returns the binary of one of the programs that buildAll rewrites.
func build(t *testing.T, name string) string {
	if err := buildAll(); err != nil {
		t.Fatal(err)
	}
	return bundle.Binary(binaries, sources+name)
}

func output(t *testing.T, binary string, settings ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary)
	cmd.Env, cmd.Stderr = os.Environ(), t.Output()
	for _, s := range settings {
		cmd.Env = append(cmd.Env, "COMMOPT_"+s)
	}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v", binary, settings, err)
	}
	return string(out)
}

// TestFailures checks that compiled code fails where the user's does, and nowhere else.
func TestFailures(t *testing.T) {
	t.Parallel()
	binary := build(t, "failures")
	got := output(t, binary, "MODE=compiled")

	want := []string{`guarded: <nil>`}
	for n, line := range strings.Split(string(must(os.ReadFile("../testdata/src/failures/main.go"))), "\n") {
		if m := regexp.MustCompile(`// (\w+): (thread \d+|element \d+ of row \d+|panic)$`).FindStringSubmatch(line); m != nil {
			want = append(want, fmt.Sprintf(`%s: .*rank \d.*%s at .*failures/main.go:%d:`, m[1], m[2], n+1))
		}
	}
	if len(want) != strings.Count(got, "\n") {
		t.Errorf("%d jobs are marked, but the output is:\n%s", len(want), got)
	}
	for _, pattern := range want {
		if !regexp.MustCompile(pattern).MatchString(got) {
			t.Errorf("no line matches %s in:\n%s", pattern, got)
		}
	}
}

// A large file is rewritten in pieces, which must not show.
func TestLargeFile(t *testing.T) {
	t.Parallel()
	source := "package main\n\nimport \"github.com/commopt/commopt/runtime/par\"\n"
	for k := range 150 {
		source += fmt.Sprintf("\n// f%d shifts.\nfunc f%[1]d(a *par.Array[int]) {\n\tpar.For(a.Domain(), func(i int) { a.Set(i, a.Get(i+1)) })\n}\n", k)
	}
	line := strings.Count(source, "\n") - 1
	source += "\nfunc main() {\n\tpar.Main(func(w *par.World) error { f149(par.NewArray[int](par.Block(w, 9))); return nil })\n}\n"
	dir := t.TempDir()
	must(0, errors.Join(scratch.Module(dir, "large"), scratch.Write(dir, map[string][]byte{"main.go": []byte(source)})))
	plan := must(optimize.NewPlan(t.Context(), must(gocmd.New(t.Context(), dir, nil)), []string{"."}, optimize.Options{}))
	for _, files := range []map[string][]byte{must(plan.Rewrite()), must(rewrite.Listing(plan.Plans))} {
		for _, got := range files {
			if !bytes.Equal(got, must(format.Source(got))) || bytes.Count(got, []byte("rt.Block(")) != 150 || bytes.Count(got, []byte("shifts.\n")) != 150 {
				t.Errorf("blocks, comments or layout are lost:\n%s", got)
			}
		}
	}
	must(0, optimize.Go(t.Context(), "build", gocmd.Args{Dir: dir, Flags: append(scratch.Output(dir+"/"), gocmd.Flag{Name: "gcflags", Value: "large=-N -l -dwarf=false"})}, 0, t.Output(), t.Output()))
	if out, _ := exec.Command(filepath.Join(dir, "large")).CombinedOutput(); !bytes.Contains(out, fmt.Appendf(nil, "main.go:%d: par: index 9", line)) {
		t.Errorf("the panic does not name line %d:\n%s", line, out)
	}
}

// A steady step allocates the closure of its block's body, which is the user's, and nothing else.
func TestSteadyStepsDoNotAllocate(t *testing.T) {
	t.Parallel()
	binary := build(t, "steady")
	const ranks, kinds = 2, 10
	lines := slices.Collect(strings.Lines(output(t, binary, "MODE=compiled", fmt.Sprint("N=", ranks))))
	if len(lines) != kinds {
		t.Fatalf("got %q", lines)
	}
	for _, line := range lines {
		// The pools still grow now and then, when one rank runs further ahead than before.
		if perStep := must(strconv.ParseFloat(strings.Fields(line)[1], 64)); perStep >= 1.9 {
			t.Errorf("allocations in a step of rank 0's process: %s", line)
		}
	}
}

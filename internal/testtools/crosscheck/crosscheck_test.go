package crosscheck

import (
	"bytes"
	"context"
	"go/build"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/backend"
	"github.com/commopt/commopt/internal/testtools/crosscheck/driver"
	"github.com/commopt/commopt/internal/testtools/randprog"
)

func checkAll(t *testing.T, programs []randprog.Program) *Tally {
	var tally Tally
	if err := tally.Check(t.Context(), programs); err != nil {
		t.Fatal(err)
	}
	t.Log(&tally, tally.Reasons)
	for _, f := range tally.Failures {
		t.Error(f)
	}
	return &tally
}

func TestRandomPrograms(t *testing.T) {
	programs := make([]randprog.Program, 20)
	for i := range programs {
		programs[i] = Generate(uint64(i + 1))
	}
	tally := checkAll(t, programs)
	if t.Failed() {
		t.Fatal("to shrink these, run: go run ./internal/testtools/cmd/crosscheck")
	}
	// Otherwise the comparison says little about the compiler.
	if tally.Blocks < 100 || tally.Compiled < tally.Blocks*3/4 {
		t.Errorf("too few blocks are compiled: %v", tally)
	}
	for _, s := range []plan.Strategy{plan.Local, plan.Push, plan.Broadcast, plan.Schedule, plan.Gather, plan.Rounds, plan.Scatter, plan.Wavefront} {
		if tally.Strategies[s] == 0 {
			t.Errorf("no arc has the strategy %s", s)
		}
	}
	for _, name := range append(backend.Optional(), backend.Regions, backend.Members, backend.Rims, backend.Layers, backend.Nearby, backend.Direct, backend.Chains, backend.Pipelines, plan.DeepHalos.String(), plan.Overlap.String()) {
		if tally.Optimizations[name] == 0 {
			t.Errorf("no loop has the optimization %s", name)
		}
	}
}

// The archives in testdata hold programs that commopt once got wrong, and some
// that were written to try it. Files with the same base name are one program.
// Those in testdata/compiled try constructs that must not send a block to batched mode.
//
// To spare a build, one more goes with them, in which a difference has to be found:
// it uses the number of ranks, so the modes cannot agree on it.
func TestSavedPrograms(t *testing.T) {
	const source = `package main

import (
	"github.com/commopt/commopt/internal/testtools/randprog/kit"
	"github.com/commopt/commopt/runtime/par"
)

func P0(w *par.World, t *kit.Trace) { t.Note("size", w.Size()/5) }
`
	differs := randprog.Program{Name: "P0", Files: map[string][]byte{"P0.go": []byte(source)}}
	compiled := savedIn(t, "testdata/compiled")
	var tally Tally
	if err := tally.Check(t.Context(), append(slices.Concat(savedIn(t, "testdata"), compiled), differs)); err != nil {
		t.Fatal(err)
	}
	t.Log(&tally, tally.Reasons)
	for _, p := range compiled {
		if slices.Contains(tally.Batched, p.Name) {
			t.Errorf("not all of %s is compiled", p.Name)
		}
	}
	found := 0
	for _, f := range tally.Failures {
		if f.Program.Name == differs.Name && f.Kind == "batched differs" && f.Run.Ranks == 5 {
			found++
		} else {
			t.Error(f)
		}
	}
	if found != 1 {
		t.Errorf("%s differs on 5 ranks, which was found %d times", differs.Name, found)
	}
}

func TestNewerLanguage(t *testing.T) {
	if !slices.Contains(build.Default.ReleaseTags, "go1.27") {
		t.Skip("needs Go 1.27")
	}
	if tally := checkAll(t, savedIn(t, "testdata/go1.27")); tally.Compiled != tally.Blocks || tally.Fallbacks > 0 {
		t.Errorf("not all is compiled: %v", tally)
	}
}

func savedIn(t *testing.T, dir string) (programs []randprog.Program) {
	files, err := filepath.Glob(dir + "/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range archive.Files {
			name := strings.TrimSuffix(path.Base(f.Name), ".go")
			if len(programs) == 0 || programs[len(programs)-1].Name != name {
				programs = append(programs, randprog.Program{Name: name, Files: map[string][]byte{}})
			}
			programs[len(programs)-1].Files[f.Name] = f.Data
		}
	}
	return programs
}

func TestJudgeFailures(t *testing.T) {
	p, fine, fails := randprog.Program{Name: "P1"}, driver.Result{}, driver.Result{Err: "index out of range"}
	for _, test := range []struct {
		got, want driver.Result
		kind      string
	}{
		{driver.Result{Err: "P1.go:3: index 9 out of range"}, fails, ""},
		{fine, fails, "hides a failure"},
		{fails, fine, "adds a failure: index out of range"},
		{fails, fails, "does not name the line that failed"},
		{driver.Result{Err: "deadlock"}, fails, "changes a failure: deadlock"},
	} {
		if kind, _ := judge(p, test.got, test.want); kind != test.kind {
			t.Errorf("%v against %v: got %q, want %q", test.got, test.want, kind, test.kind)
		}
	}
}

// The fault is a pretence: any program with a call of Sync "fails".
func TestShrink(t *testing.T) {
	syncs := func(p randprog.Program) bool { return bytes.Contains(p.Files[p.Name+".go"], []byte("Sync()")) }
	seed := uint64(1)
	for !syncs(Generate(seed)) {
		seed++
	}
	start := Failure{Program: Generate(seed), Kind: "syncs"}
	got, err := shrink(t.Context(), start, func(_ context.Context, programs []randprog.Program) (failures []Failure, _ error) {
		for _, p := range programs {
			if syncs(p) {
				failures = append(failures, Failure{Program: p, Kind: "syncs"})
			}
		}
		return failures, nil
	})
	if err != nil || !syncs(got.Program) || size(got.Program) > size(start.Program)/4 {
		t.Errorf("%v; %d bytes shrank to\n%s", err, size(start.Program), got.Program.Files)
	}
}

package dryrun_test

import (
	"context"
	"fmt"
	"go/ast"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// A program is a method of the corpus's wrong or right.
type program struct {
	side, name, class string
	runtime           string // when the runtime catches it, by its comment
	findings          []finding
}

func programs(s survey) (all []program) {
	pkg := s.packages[0]
	for _, file := range pkg.Syntax {
		class := strings.TrimSuffix(filepath.Base(pkg.Fset.File(file.Pos()).Name()), ".go")
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok {
				continue
			}
			if fn.Recv != nil {
				if side, ok := fn.Recv.List[0].Type.(*ast.Ident); ok {
					label := strings.TrimSpace(strings.TrimPrefix(fn.Doc.Text(), "runtime:"))
					all = append(all, program{side: side.Name, name: fn.Name.Name, class: class, runtime: label})
				}
			}
			// A helper belongs to the program before it.
			for _, f := range s.findings {
				if fn.Pos() <= f.Pos && f.Pos < fn.End() {
					all[len(all)-1].findings = append(all[len(all)-1].findings, f)
				}
			}
		}
	}
	return all
}

func build(t *testing.T, dir, pkg string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "corpus.exe")
	cmd := exec.Command("go", "build", "-gcflags=-N -l -dwarf=false", "-ldflags=-s", "-o", binary, pkg)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

// complaint runs a program on four ranks, and returns what the runtime has against it.
func (p program) complaint(t *testing.T, binary string, syncSends bool) string {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, binary, p.side, p.name)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "COMMOPT_") })
	// The jobs fill the cores, so more threads would only spin.
	if cmd.Env = append(cmd.Env, "COMMOPT_N=4", "GOMAXPROCS=1"); syncSends {
		cmd.Env = append(cmd.Env, "COMMOPT_SYNC_SENDS=1")
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Run(); ctx.Err() != nil || err != nil && stderr.Len() == 0 {
		t.Errorf("%s ends without a report: %v", p.name, err)
	}
	return stderr.String()
}

// each runs many at once, since a deadlock is reported only after a wait.
func each(all []program, test func(program)) {
	var running errgroup.Group
	running.SetLimit(16)
	for _, p := range all {
		running.Go(func() error { test(p); return nil })
	}
	_ = running.Wait()
}

func TestCorpus(t *testing.T) {
	root := checkout(t)
	s := vet(t, root, "./testdata/corpus")
	s.compare(t)
	all := programs(s)

	t.Run("runtime", func(t *testing.T) {
		if os.Getenv("COMMOPT_TEST_LONG") == "" {
			t.Skip("set COMMOPT_TEST_LONG=1")
		}
		binary := build(t, root, "./testdata/corpus")
		each(all, func(p program) {
			if p.side == "right" {
				if complaint := p.complaint(t, binary, true); complaint != "" {
					t.Errorf("%s fails:\n%s", p.name, complaint)
				}
			}
			if p.side == "right" || p.runtime == "by luck" {
				return
			}
			measured, complaint := "always", p.complaint(t, binary, false)
			if complaint == "" {
				measured, complaint = "with sync sends", p.complaint(t, binary, true)
			}
			if complaint == "" {
				measured = "never"
			}
			if measured != p.runtime {
				t.Errorf("the runtime catches %s %s\n%s", p.name, measured, complaint)
			}
		})
	})
	t.Run("manual", func(t *testing.T) { checkCounts(t, root, all) })
	t.Run("fixes", func(t *testing.T) { checkFixes(t, s, all) })
}

// checkCounts compares the manual's table, and its list of what neither catches, with the corpus.
func checkCounts(t *testing.T, root string, all []program) {
	manual, err := os.ReadFile(filepath.Join(root, "docs", "reference", "vet-comm.md"))
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]*[7]int{}
	for _, p := range all {
		wrong, byVet := p.side == "wrong", len(p.findings) > 0
		bySync := p.runtime == "always" || p.runtime == "with sync sends"
		neither := wrong && !byVet && !bySync
		for _, class := range []string{p.class, "all"} {
			if counts[class] == nil {
				counts[class] = new([7]int)
			}
			for i, counted := range []bool{wrong, wrong && byVet, p.runtime == "always", bySync, neither, !wrong, !wrong && byVet} {
				if counted {
					counts[class][i]++
				}
			}
		}
		if neither && !strings.Contains(string(manual), "`"+p.name+"`") {
			t.Errorf("the manual does not say that nothing catches %s", p.name)
		}
	}
	for class, n := range counts {
		row := fmt.Sprintf("| %s | %d | %d | %d | %d | %d | %d | %d |", class, n[0], n[1], n[2], n[3], n[4], n[5], n[6])
		if !strings.Contains(string(manual), row) {
			t.Errorf("the manual lacks the row\n%s", row)
		}
	}
}

// checkFixes applies every fix. What it mends must pass vet, and run without buffering.
func checkFixes(t *testing.T, s survey, all []program) {
	mended := slices.DeleteFunc(slices.Clone(all), func(p program) bool { return len(p.findings) == 0 || p.findings[0].SuggestedFixes == nil })
	var names []string
	for _, p := range mended {
		names = append(names, p.name)
	}
	slices.Sort(names)
	if want := []string{
		"ButterflySendFirst", "HaloSendsFirst", "LargeRingSendFirst", "PairsSendFirst", "ProbeThenAnyTag",
		"RingInEachHalf", "RingReceiveFirst", "RingSendFirst",
	}; !slices.Equal(names, want) {
		t.Errorf("there are fixes for %v, want %v", names, want)
	}
	files := s.fixed(t)
	maps.DeleteFunc(files, func(name string, _ []byte) bool { // to compile less
		return name != "main.go" && !slices.ContainsFunc(mended, func(p program) bool { return p.class+".go" == name })
	})
	dir := module(t, files)
	for _, p := range programs(vet(t, dir, ".")) {
		if len(p.findings) > 0 && slices.Contains(names, p.name) {
			t.Errorf("after its fix, %s has: %s", p.name, p.findings[0].Message)
		}
	}
	binary := build(t, dir, ".")
	each(mended, func(p program) {
		if complaint := p.complaint(t, binary, true); complaint != "" {
			t.Errorf("after its fix, %s fails:\n%s", p.name, complaint)
		}
	})
}

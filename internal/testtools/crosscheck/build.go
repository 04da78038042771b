package crosscheck

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/command/save"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/testtools/crosscheck/driver"
	"github.com/commopt/commopt/internal/testtools/randprog"
	"github.com/commopt/commopt/internal/testtools/reference"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

// The binaries in a module. Windows wants the suffix, and no other system minds.
const (
	referenceBinary = "reference.exe"
	rewrittenBinary = "rewritten.exe"
)

// writeModule makes dir a module whose main package runs the programs.
func writeModule(dir string, programs []randprog.Program) error {
	main := []byte("package main\n\nimport \"github.com/commopt/commopt/internal/testtools/crosscheck/driver\"\n\n" +
		"func main() {\n\tprograms := map[string]driver.Program{}\n")
	for _, p := range programs {
		main = fmt.Appendf(main, "\tprograms[%q] = %[1]s\n", p.Name)
		if err := scratch.Write(dir, p.Files); err != nil {
			return err
		}
	}
	main = append(main, "\tdriver.Main(programs)\n}\n"...)
	return errors.Join(scratch.Write(dir, map[string][]byte{"main.go": main}), scratch.Module(dir, randprog.Module))
}

// A rejection is a stage that failed on the way to a rewritten binary.
type rejection struct{ stage, output string }

func (r rejection) Error() string { return r.stage + ": " + r.output }

func (t *Tally) check(ctx context.Context, programs []randprog.Program, runsOf func(string) []driver.Run) error {
	if len(programs) == 0 {
		return nil
	}
	dir, err := os.MkdirTemp("", "crosscheck-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := writeModule(dir, programs); err != nil {
		return err
	}
	blocks, err := buildRewritten(ctx, dir)
	if r, ok := errors.AsType[rejection](err); ok && ctx.Err() == nil {
		for _, rest := range t.blame(r, programs) {
			if err := t.check(ctx, rest, runsOf); err != nil {
				return err
			}
		}
		return nil
	} else if err != nil {
		return err
	}
	for _, b := range blocks {
		t.count(b)
	}
	if runsOf == nil {
		return nil
	}
	if err := reference.Build(ctx, gocmd.Args{Dir: dir, Flags: append(scratch.Output(referenceBinary), unoptimized)}); err != nil {
		return err
	}
	return t.compare(ctx, dir, programs, runsOf)
}

// unoptimized halves the time that a build takes. Go's own optimizer is not under test.
var unoptimized = gocmd.Flag{Name: "gcflags", Value: "./...=-N -l -dwarf=false"}

// blame records a failure for each program that r names, and returns the others.
// If it names none, it returns halves to try apart.
func (t *Tally) blame(r rejection, programs []randprog.Program) (rest [][]randprog.Program) {
	innocent := slices.DeleteFunc(slices.Clone(programs), func(p randprog.Program) bool {
		var detail string
		for line := range strings.Lines(r.output) {
			if strings.Contains(line, p.Name+".go") {
				detail += line
			}
		}
		if len(programs) == 1 && (detail == "" || r.stage == "rewrite") {
			detail = r.output
		}
		if detail != "" {
			t.Failures = append(t.Failures, Failure{Program: p, Kind: r.stage + ": " + generalize(detail), Detail: detail})
		}
		return detail != ""
	})
	if half := len(programs) / 2; len(innocent) == len(programs) {
		return [][]randprog.Program{programs[:half], programs[half:]}
	}
	return [][]randprog.Program{innocent}
}

func buildRewritten(ctx context.Context, dir string) ([]*plan.Block, error) {
	g, err := gocmd.New(ctx, dir, []gocmd.Flag{{Name: "gcflags", Value: unoptimized.Value + " -e"}}) // report all errors
	if err != nil {
		return nil, err
	}
	g = g.WithoutFusing()
	blocks, files, err := rewrite(ctx, g.WithVectors())
	if err != nil {
		return nil, err
	}
	var gaveUp string // such a block runs batched, so no comparison would show it
	for _, b := range blocks {
		if strings.HasPrefix(b.Reason, plan.InternalError) {
			gaveUp += fmt.Sprintf("%s: %s\n", b.Pos, b.Reason)
		}
	}
	if gaveUp != "" {
		return nil, rejection{"plan", gaveUp}
	}
	for name, content := range files {
		if formatted, err := format.Source(content); err != nil || !bytes.Equal(formatted, content) {
			return nil, rejection{"gofmt", name + " is not formatted"}
		}
	}
	overlay, err := files.Beside(g, filepath.Join(dir, ".commopt"))
	if err != nil {
		return nil, err
	}
	g = g.With(gocmd.Flag{Name: "overlay", Value: overlay})
	var output strings.Builder
	if err := g.WithVectors().With(scratch.Output(rewrittenBinary)...).Run(ctx, &output, &output, "build", "."); err != nil {
		return nil, rejection{"build", fmt.Sprint(&output, err)}
	}
	// The code is the same without vectors, and with them the standard library would be vetted again.
	if err := g.Run(ctx, &output, &output, "vet", "./..."); err != nil {
		return nil, rejection{"vet", fmt.Sprint(&output, err)}
	}
	return blocks, nil
}

func verify(pass string, f *loop.Func) {
	if err := loop.Verify(f); err != nil {
		panic(fmt.Sprintf("after %s: %v\n%v", pass, err, f))
	}
}

func rewrite(ctx context.Context, g *gocmd.Go) (blocks []*plan.Block, files save.Files, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = rejection{"rewrite", fmt.Sprintf("panic: %v\n%s", r, debug.Stack())}
		}
	}()
	p, err := optimize.NewPlan(ctx, g, []string{"./..."}, optimize.Options{AfterPass: verify})
	if errors.As(err, new(gocmd.Diagnostics)) {
		return nil, nil, fmt.Errorf("the programs do not compile as they are:\n%w", err)
	}
	if err == nil {
		files, err = p.Rewrite()
	}
	if err != nil {
		return nil, nil, rejection{"rewrite", err.Error()}
	}
	return p.Blocks, files, nil
}

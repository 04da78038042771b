package crosscheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/internal/testtools/crosscheck/driver"
	"github.com/commopt/commopt/internal/testtools/randprog"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

// candidatesPerBuild is how many smaller programs are tried at once, since a
// build costs far more than a run.
const candidatesPerBuild = 16

// Shrink returns the failure of the smallest program that it can find which
// fails in the same way. When ctx ends, it returns the best so far.
func Shrink(ctx context.Context, f Failure) (Failure, error) { return shrink(ctx, f, retest(f)) }

// A test returns the failures of some programs.
type test func(context.Context, []randprog.Program) ([]Failure, error)

func shrink(ctx context.Context, f Failure, test test) (Failure, error) {
	seed, err := strconv.ParseUint(strings.TrimPrefix(f.Program.Name, "P"), 10, 64)
	if err != nil {
		return f, fmt.Errorf("%s is not named after its seed", f.Program.Name)
	}
	s := shrinker{seed: seed, best: f, omit: map[uint64]bool{}, tried: map[uint64]bool{}, test: test}
	for more := true; more && err == nil; {
		more, err = s.round(ctx)
	}
	if ctx.Err() != nil {
		err = nil
	}
	return s.best, err
}

type shrinker struct {
	seed        uint64
	best        Failure
	omit, tried map[uint64]bool // parts that best does without, and that it needs
	test        test
}

// retest returns a test that repeats only the step at which f failed.
func retest(f Failure) test {
	var runsOf func(string) []driver.Run
	if f.Run != nil {
		runsOf = func(program string) (runs []driver.Run) {
			for k := range uint64(4) { // a smaller program meets other delays
				runs = append(runs, driver.Run{Program: program, Mode: f.Run.Mode, Ranks: f.Run.Ranks, Jitter: f.Run.Jitter + k})
			}
			return runs
		}
	}
	return func(ctx context.Context, programs []randprog.Program) ([]Failure, error) {
		var t Tally
		err := t.check(ctx, programs, runsOf)
		return t.Failures, err
	}
}

// round leaves out each of the largest untried parts alone, and then as many as
// it can of those that the failure did not need.
func (s *shrinker) round(ctx context.Context) (more bool, err error) {
	parts := slices.Clone(s.best.Program.Parts)
	slices.SortStableFunc(parts, func(a, b randprog.Part) int { return cmp.Compare(b.Size, a.Size) })
	var singles [][]uint64
	for _, part := range parts {
		if len(singles) < candidatesPerBuild && !s.tried[part.ID] {
			s.tried[part.ID] = true
			if size(s.without(s.best.Program.Name, []uint64{part.ID})) < size(s.best.Program) {
				singles = append(singles, []uint64{part.ID})
			}
		}
	}
	needless, failures, err := s.try(ctx, singles)
	if len(needless) == 0 {
		return len(singles) > 0, err
	}

	var prefixes [][]uint64
	for n := 2; n <= len(needless); n++ {
		prefixes = append(prefixes, slices.Concat(needless[:n]...))
	}
	together, alike, err := s.try(ctx, prefixes)
	together, alike = append(needless[:1:1], together...), append(failures[:1:1], alike...)
	for _, id := range slices.Concat(needless...) {
		delete(s.tried, id)
	}
	for _, id := range together[len(together)-1] {
		s.omit[id] = true
	}

	name := s.best.Program.Name
	s.best = alike[len(alike)-1]
	s.best.Detail = strings.ReplaceAll(s.best.Detail, s.best.Program.Name, name)
	s.best.Program = s.without(name, nil)
	if s.best.Run != nil {
		s.best.Run.Program = name
	}
	return true, err
}

func (s *shrinker) without(name string, parts []uint64) randprog.Program {
	omit := maps.Clone(s.omit)
	for _, id := range parts {
		omit[id] = true
	}
	return randprog.Generate(name, s.seed, omit)
}

// try returns those sets of parts without which the program still fails alike.
func (s *shrinker) try(ctx context.Context, sets [][]uint64) (needless [][]uint64, alike []Failure, err error) {
	programs := make([]randprog.Program, len(sets))
	for i, set := range sets {
		programs[i] = s.without(fmt.Sprint("P", s.seed, "x", i), set)
	}
	failures, err := s.test(ctx, programs)
	for i, p := range programs {
		for _, f := range failures {
			if f.Program.Name == p.Name && f.Kind == s.best.Kind {
				needless, alike = append(needless, sets[i]), append(alike, f)
			}
		}
	}
	return needless, alike, err
}

func size(p randprog.Program) (bytes int) {
	for _, content := range p.Files {
		bytes += len(content)
	}
	return bytes
}

// Save makes dir a module that shows the failure. The program is also there as
// one archive, which becomes a test when it is put in this package's testdata.
func Save(dir string, f Failure) error {
	archive := &txtar.Archive{Comment: []byte(f.Kind + "\n")}
	for _, name := range slices.Sorted(maps.Keys(f.Program.Files)) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: f.Program.Files[name]})
	}
	repeat := "commopt rewrite ./... && go vet -overlay .commopt/overlay.json ./..."
	if f.Run != nil {
		repeat = fmt.Sprint("commopt build -o rewritten . && ./rewritten ", f.Run)
	}
	return errors.Join(writeModule(dir, []randprog.Program{f.Program}), scratch.Write(dir, map[string][]byte{
		f.Program.Name + ".txtar": txtar.Format(archive),
		"failure.txt":             fmt.Appendf(nil, "%s\n\nTo repeat it in this folder:\n\t%s\n", f, repeat),
	}))
}

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/explain"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/library"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/command/save"
	"github.com/commopt/commopt/internal/command/standalone"
	"github.com/commopt/commopt/rewrite"
)

var rewriteCommand = &command{
	name:     "rewrite",
	operands: "[flags] [go build flags] [packages]",
	summary:  "write out the code that blocks compile to",
	help: `
Rewrite puts the rewritten files and an overlay.json in .commopt/, in place of
what was there, and prints a line per block and the go command that builds them.
Dependencies are rewritten too; those in the module cache are copied first.

	commopt rewrite ./...
	commopt rewrite -diff ./solver

With -o it writes a rewritten copy of the whole module, which plain go build
builds. The copy has the module's tests, unless -test=false. Do not edit it:
change the source, and rewrite again.

	commopt rewrite -o ../heat-rewritten
`,
	setup: func(flags *flag.FlagSet) action {
		r := rewriter{flags: flags}
		flags.BoolVar(&r.diff, "diff", false, "print what rewriting changes, and write nothing")
		flags.Func("o", "write the whole rewritten module to this `folder`", r.setOutput)
		flags.BoolVar(&r.strict, "strict", false, "fail, and write nothing, if a block stays batched")
		r.tests, r.disable = testsFlag(flags), disableFlag(flags)
		run := withArgs(gocmd.Build, flags, r.run)
		return func(ctx context.Context, words []string) error {
			err := run(ctx, words)
			if errors.Is(err, gocmd.UnknownFlag("w")) {
				return usageError{errors.New("there is no -w, since the sources are never replaced; -o DIR writes a rewritten copy of the module")}
			}
			return err
		}
	},
}

type rewriter struct {
	flags        *flag.FlagSet
	output       string
	diff, strict bool
	tests        *bool
	disable      *plan.Optimizations
}

func (r *rewriter) setOutput(dir string) error {
	if r.output = dir; dir == "" {
		return errors.New("name a folder")
	}
	return nil
}

func (r *rewriter) run(ctx context.Context, args gocmd.Args) error {
	if r.diff && r.output != "" {
		return usageError{errors.New("-diff writes nothing, so it cannot go with -o")}
	}
	g, err := gocmd.New(ctx, args.Dir, args.Flags)
	if err != nil {
		return err
	}
	if r.output != "" {
		return r.writeModule(ctx, g, args)
	}
	p, summary, err := r.plan(ctx, g, args.Packages)
	if err != nil {
		return err
	}
	if r.diff {
		files, err := rewrite.Listing(p.Plans)
		if err != nil {
			return err
		}
		return save.Files(files).Diff(g, os.Stdout)
	}
	files, err := p.Rewrite()
	if err != nil {
		return err
	}
	dir := filepath.Join(g.Dir, ".commopt")
	if files, err = library.Private(g, p.Packages, files, dir); err != nil {
		return err
	}
	overlay, err := files.Beside(g, dir)
	if err != nil {
		return err
	}
	flags := append(slices.Concat(args.Flags, g.FusingSwitches(), g.ReadOnlySwitches()), gocmd.Flag{Name: "overlay", Value: save.Relative(g.Dir, overlay)})
	r.print(g, summary, buildLine(args.Dir, flags, args.Packages))
	return nil
}

func (r *rewriter) writeModule(ctx context.Context, g *gocmd.Go, args gocmd.Args) error {
	chosen := false
	r.flags.Visit(func(f *flag.Flag) { chosen = chosen || f.Name == "test" })
	*r.tests = *r.tests || !chosen
	survey, err := standalone.NewSurvey(ctx, g, args.Packages, *r.tests)
	if err != nil {
		return err
	}
	p, summary, err := r.plan(ctx, g, survey.Patterns)
	if err != nil {
		return err
	}
	if err := p.Check(ctx, g, os.Stderr); err != nil {
		return err
	}
	files, err := p.Rewrite()
	if err != nil {
		return err
	}
	dir, shown := filepath.Clean(r.output), r.output
	if !filepath.IsAbs(dir) {
		dir, shown = filepath.Join(g.Dir, dir), filepath.Join(args.Dir, dir)
	}
	if err := survey.Write(ctx, dir, p.Packages, files); err != nil {
		return err
	}
	// The copy has what these flags chose.
	flags := slices.DeleteFunc(slices.Clone(args.Flags), func(f gocmd.Flag) bool { return f.Name == "overlay" || f.Name == "modfile" || f.Name == "mod" })
	r.print(g, summary, buildLine(shown, append(flags, g.FusingSwitches()...), []string{survey.Everything()}))
	return nil
}

func (r *rewriter) plan(ctx context.Context, g *gocmd.Go, patterns []string) (p *optimize.Plan, summary string, err error) {
	if p, err = optimize.NewPlan(ctx, g, patterns, optimize.Options{Tests: *r.tests, Disable: *r.disable}); err != nil {
		return nil, "", err
	}
	report := explain.New(p.Blocks, g.Dir)
	if r.strict && report.Batched() > 0 {
		fmt.Fprint(os.Stderr, report.Summary())
		return nil, "", errors.New("-strict: a block stays batched; commopt explain says what to change")
	}
	return p, report.Summary(), nil
}

func (r *rewriter) print(g *gocmd.Go, summary, command string) {
	fmt.Printf("%sbuild with: %s\n", summary, command)
	if r.disable.Has(plan.Vectors) {
		return
	}
	if setting := g.VectorSetting(); setting != "" {
		fmt.Println("for vector instructions, set", setting)
	}
}

var plainWord = regexp.MustCompile(`^[\w./=,:@+-]+$`)

// buildLine returns a go build command for a POSIX shell.
func buildLine(dir string, flags []gocmd.Flag, packages []string) string {
	words := []string{"go", "build"}
	if dir != "" {
		words = append(words, "-C", dir)
	}
	for _, f := range flags {
		words = append(words, f.String())
	}
	words = append(words, packages...)
	for i, word := range words {
		words[i] = shellWord(word)
	}
	return strings.Join(words, " ")
}

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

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
	"github.com/commopt/commopt/internal/explain"
	"github.com/commopt/commopt/internal/gocmd"
	"github.com/commopt/commopt/internal/optimize"
	"github.com/commopt/commopt/internal/save"
	"github.com/commopt/commopt/rewrite"
)

var rewriteCommand = &command{
	name:     "rewrite",
	operands: "[flags] [go build flags] [packages]",
	summary:  "write out the code that blocks compile to",
	help: `
Rewrite puts the rewritten files and an overlay.json in .commopt/, in place of
what was there, and prints a line per block and the go command that builds them.
Dependencies in the same module, workspace or a locally replaced module are
rewritten too.

	commopt rewrite ./...
	commopt rewrite -diff ./solver
`,
	setup: func(flags *flag.FlagSet) action {
		var r rewriter
		flags.BoolVar(&r.diff, "diff", false, "print what rewriting changes, and write nothing")
		flags.BoolVar(&r.strict, "strict", false, "fail, and write nothing, if a block stays batched")
		r.tests, r.disable = testsFlag(flags), disableFlag(flags)
		return withArgs(gocmd.Build, flags, r.run)
	},
}

type rewriter struct {
	diff, strict bool
	tests        *bool
	disable      *plan.Optimizations
}

func (r *rewriter) run(ctx context.Context, args gocmd.Args) error {
	g, p, err := planFor(ctx, args, optimize.Options{Tests: *r.tests, Disable: *r.disable})
	if err != nil {
		return err
	}
	report := explain.New(p.Blocks, g.Dir)
	if r.strict && report.Batched() > 0 {
		fmt.Fprint(os.Stderr, report.Summary())
		return errors.New("-strict: a block stays batched; commopt explain says what to change")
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
	fmt.Print(report.Summary())
	overlay, err := files.Beside(g, filepath.Join(g.Dir, ".commopt"))
	if err != nil {
		return err
	}
	flags := append(slices.Concat(args.Flags, g.FusingSwitches()), gocmd.Flag{Name: "overlay", Value: save.Relative(g.Dir, overlay)})
	fmt.Println("build with:", buildLine(args.Dir, flags, args.Packages))
	if setting := g.VectorSetting(); setting != "" {
		fmt.Println("for vector instructions, set", setting)
	}
	return nil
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

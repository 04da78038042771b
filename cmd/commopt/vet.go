package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/checks"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/vettool"
)

var vetCommand = &command{
	name:     "vet",
	operands: "[go vet flags] [packages]",
	summary:  "report mistakes in the use of par and comm",
	help: `
Vet runs commopt's checks, and is silent on a correct program. These are the same:

	commopt vet ./...
	go vet -vettool=$(which commopt) ./...

The go command does not search PATH for -vettool, so give it the full name.

	-fix          apply the suggested fixes; with -diff, only show them
	-NAME=false   leave out one check; -NAME runs only those so named
	-remarks      also report the optimizer's decisions

Run, build and test stop on the findings that mean a result that depends on the
number of ranks.

A comment on or above a finding's line silences it: //commopt:ignore NAME reason
`,
	setup: func(*flag.FlagSet) action { return vet },
}

func vet(ctx context.Context, words []string) error {
	if slices.Contains(words, "-h") || slices.Contains(words, "-help") || slices.Contains(words, "--help") {
		return flag.ErrHelp
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	first := 0 // -C has to stay the first flag
	if len(words) > 1 && words[0] == "-C" {
		first = 2
	} else if len(words) > 0 && strings.HasPrefix(words[0], "-C=") {
		first = 1
	}
	dir := "" // of -C
	if first > 0 {
		dir = strings.TrimPrefix(words[first-1], "-C=")
	}
	if g, err := gocmd.New(ctx, dir, nil); err == nil && g.Outdated() != nil {
		return exitStatus(1) // New has said so, and go vet would fail on every standard package
	}
	cmd := gocmd.Command(ctx, "", slices.Concat([]string{"vet"}, words[:first], []string{"-vettool=" + self}, words[first:])...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

// calledByVet recognizes the three ways in which go vet calls its tool.
func calledByVet(words []string) bool {
	return words[0] == "-flags" || words[0] == "-V=full" || strings.HasSuffix(words[len(words)-1], ".cfg")
}

// serveVet does not return.
func serveVet() {
	if file := &os.Args[len(os.Args)-1]; strings.HasSuffix(*file, ".cfg") {
		var err error
		if *file, err = vettool.Prepare(*file); err != nil {
			fmt.Fprintln(os.Stderr, "commopt:", err)
			os.Exit(1)
		} else if *file == "" {
			os.Exit(0)
		}
	}
	remarks := *analyzer.Analyzer
	wanted := flag.Bool("remarks", false, "also report the optimizer's decisions")
	remarks.Flags, remarks.ResultType = flag.FlagSet{}, nil
	remarks.Run = func(pass *analysis.Pass) (any, error) {
		if !*wanted { // planning takes longer than all the checks
			return nil, nil
		}
		if err := analyzer.Analyzer.Flags.Set("remarks", "true"); err != nil {
			return nil, err
		}
		_, err := analyzer.Analyzer.Run(pass)
		return nil, err
	}
	unitchecker.Main(append(checks.All(), &remarks)...)
}

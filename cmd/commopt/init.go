package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/release"
	"github.com/commopt/commopt/internal/command/starter"
)

var initCommand = &command{
	name:     "init",
	operands: "[flags] [MODULE]",
	summary:  "start a module that uses commopt",
	help: `
Init makes the current folder a module, unless it is one, and has it require the
runtime that goes with this tool. If the module has no Go files, it gets a small
program in main.go. No file of yours is replaced.

	commopt init && commopt run -n 4 .
	commopt init -C solver example.org/lab/solver
	commopt init -runtime ../commopt
`,
	setup: func(flags *flag.FlagSet) action {
		var opts starter.Options
		flags.StringVar(&opts.Dir, "C", "", "work in this `folder`, which is made if need be")
		flags.StringVar(&opts.Runtime, "runtime", "", "require this `version`, or the checkout in this folder, even in place of another")
		return func(ctx context.Context, words []string) error {
			operands, err := parseOwn(flags, words, 1)
			if err != nil {
				return err
			}
			opts.Module = strings.Join(operands, "")
			result, err := starter.Init(ctx, opts)
			if err == nil {
				printInit(result, opts.Dir)
				_, _ = gocmd.New(ctx, opts.Dir, nil) // for what it has to say of the toolchain
			}
			return err
		}
	},
}

func printInit(r starter.Result, dir string) {
	if len(r.Changed) == 0 {
		fmt.Printf("%s uses commopt already\n", r.Module)
		return
	}
	fmt.Printf("wrote %s for %s\n", strings.Join(r.Changed, ", "), r.Module)
	if r.Runtime != (release.Origin{}) {
		fmt.Println("runtime:", r.Runtime)
	}
	if slices.Contains(r.Changed, "main.go") {
		if dir != "" {
			dir = "-C " + shellWord(dir) + " "
		}
		fmt.Printf("run it with: commopt run %s-n 4 .\n", dir)
	}
}

// parseOwn is for a command that takes none of the go command's flags.
func parseOwn(flags *flag.FlagSet, words []string, most int) (operands []string, err error) {
	flags.SetOutput(io.Discard)
	for {
		if err := flags.Parse(words); err != nil {
			return nil, usageError{err}
		}
		if flags.NArg() == 0 {
			return operands, nil
		}
		if len(operands) == most {
			return nil, usageError{errors.New("unexpected argument " + flags.Arg(0))}
		}
		operands, words = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

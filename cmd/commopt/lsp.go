package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/checks"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/lsp"
	"github.com/commopt/commopt/internal/command/lsp/survey"
	"github.com/commopt/commopt/internal/job/tty"
)

var lspCommand = &command{
	name:     "lsp",
	operands: "[flags] [check flags] [gopls arguments]",
	summary:  "gopls, with commopt's diagnostics, fixes and hints added",
	help: `
Lsp is a language server for an editor to start in place of gopls. It runs gopls,
and adds vet's findings with their fixes, and explain's decisions as inlay hints.

The checks take the flags that they take under vet. All other arguments go to
gopls, so "commopt lsp version" prints its version.

	commopt lsp -capturedwrite=false -logfile=auto

For an editor that takes only a program's name: through a link or a copy named
commopt-gopls, commopt is commopt lsp.
`,
	setup: func(flags *flag.FlagSet) action {
		gopls := flags.String("gopls", "", "the gopls `program` (default: the one on PATH, or where go install puts it)")
		return func(ctx context.Context, words []string) error {
			gocmd.Notify = func(error) {} // a survey tells the editor, for each module's own toolchain
			survey.Child(checks.All())
			own, rest := takeFlags(flags, words)
			checkFlags, rest := takeFlags(survey.Flags(checks.All()), rest)
			if len(rest) > 0 && slices.Contains([]string{"-h", "-help", "--help"}, rest[0]) {
				return flag.ErrHelp
			}
			flags.SetOutput(new(strings.Builder))
			_, badCheck := survey.Select(checks.All(), checkFlags)
			serves, badServer := lsp.Serves(rest)
			if err := errors.Join(flags.Parse(own), badCheck, badServer); err != nil {
				return usageError{err}
			}
			return runGopls(ctx, *gopls, rest, serves, checkFlags)
		}
	},
}

// arguments returns the command line, with "lsp" in front if the program's name asks for that.
func arguments() []string {
	if name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"); name == "commopt-gopls" || name == "gopls" {
		return append([]string{"lsp"}, os.Args[1:]...)
	}
	return os.Args[1:]
}

// takeFlags separates the words that set one of the flags from the rest.
func takeFlags(flags *flag.FlagSet, words []string) (taken, rest []string) {
	for i := 0; i < len(words); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		f := flags.Lookup(name)
		if f == nil || !strings.HasPrefix(words[i], "-") {
			rest = append(rest, words[i])
			continue
		}
		taken = append(taken, words[i])
		if _, isSwitch := f.Value.(interface{ IsBoolFlag() bool }); !hasValue && !isSwitch && i+1 < len(words) {
			i++
			taken = append(taken, words[i])
		}
	}
	return taken, rest
}

// startedByLSP, in the environment, holds the gopls that an outer commopt lsp ran.
const startedByLSP = "COMMOPT_LSP_GOPLS"

func runGopls(ctx context.Context, name string, args []string, serves bool, checkFlags []string) error {
	path, err := lsp.FindGopls(ctx, name)
	if err == nil && os.Getenv(startedByLSP) == path {
		err = fmt.Errorf("%s starts commopt lsp again; name the real gopls with -gopls", path)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "commopt lsp:", err)
		if serves && !tty.Is(os.Stdin) {
			lsp.Refuse(ctx, os.Stdin, os.Stdout, err)
		}
		return exitStatus(1)
	}
	self, err := os.Executable()
	if err = errors.Join(err, os.Setenv(startedByLSP, path)); err != nil {
		return err
	}
	if !serves {
		gopls := exec.CommandContext(ctx, path, args...)
		gopls.Stdin, gopls.Stdout, gopls.Stderr = os.Stdin, os.Stdout, os.Stderr
		return gopls.Run()
	}
	err = lsp.Proxy{
		Gopls: append([]string{path}, args...), Surveyor: []string{self, "lsp"}, CheckFlags: checkFlags,
		In: os.Stdin, Out: os.Stdout, Log: os.Stderr,
	}.Serve(ctx)
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		fmt.Fprintln(os.Stderr, "commopt lsp:", err)
		return exitStatus(max(failed.ExitCode(), 1))
	}
	return err
}

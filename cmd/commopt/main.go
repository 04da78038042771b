// Commopt compiles the par blocks of Go programs into message passing, and runs
// the programs on many processes. Run "commopt help" for its commands.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/job/launch/agent"
)

// A command is one verb of the command line.
type command struct {
	name, operands string
	summary, help  string

	// setup defines the command's own flags, and returns what runs it.
	setup func(*flag.FlagSet) action
}

type action func(ctx context.Context, words []string) error

var commands = []*command{
	initCommand, runCommand, debugCommand, buildCommand, testCommand, explainCommand, reportCommand, rewriteCommand, vetCommand, lspCommand,
	versionCommand, completionCommand,
}

// An exitStatus ends the command once the cause has been printed.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// A usageError is a mistake on the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400) // most of what planning allocates lives until the end
	}
	words := arguments()
	if len(words) == 0 {
		fmt.Fprint(os.Stderr, overview())
		os.Exit(2)
	}
	if words[0] == "-version" || words[0] == "--version" {
		words[0] = "version"
	}
	if c := find(words[0]); c != nil {
		os.Exit(c.run(words[1:]))
	}
	if words[0] == agent.Command {
		os.Exit(agent.Serve(words[1:]))
	}
	if calledByVet(words) {
		stopOutdatedVet(words)
		serveVet()
	}
	os.Exit(help(words))
}

func find(name string) *command {
	if i := slices.IndexFunc(commands, func(c *command) bool { return c.name == name }); i >= 0 {
		return commands[i]
	}
	return nil
}

func (c *command) run(words []string) (status int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	var told notices
	gocmd.Notify = told.tell
	err := c.setup(flag.NewFlagSet(c.name, flag.ContinueOnError))(ctx, words)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	var (
		goFailed    *exec.ExitError
		diagnostics gocmd.Diagnostics
	)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(c.manual())
		return 0
	case errors.As(err, new(usageError)):
		fmt.Fprintf(os.Stderr, "commopt %s: %v\nRun 'commopt help %[1]s' for usage.\n", c.name, err)
		return 2
	case ctx.Err() != nil:
		fmt.Fprintf(os.Stderr, "commopt %s: interrupted\n", c.name)
	case errors.As(err, &goFailed) && goFailed.Exited():
		return goFailed.ExitCode()
	case errors.As(err, &diagnostics):
		fmt.Fprintln(os.Stderr, diagnostics)
	case told.explain(err):
	default:
		fmt.Fprintf(os.Stderr, "commopt %s: %v\n", c.name, err)
	}
	return 1
}

// withArgs makes an action of a function that takes a parsed command line.
func withArgs(syntax gocmd.Syntax, own *flag.FlagSet, run func(context.Context, gocmd.Args) error) action {
	return func(ctx context.Context, words []string) error {
		args, err := gocmd.Parse(syntax, own, words)
		if err != nil {
			return usageError{err}
		}
		return run(ctx, args)
	}
}

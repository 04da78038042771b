package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/checks"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/gocmd"
)

// The scripts only pass the command line to "commopt completion -for", so they never go stale.
//
//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish", "powershell"}

var completionCommand = &command{
	name:     "completion",
	operands: strings.Join(shells, "|"),
	summary:  "print a script that completes commands and flags in a shell",
	help: `
Completion prints a script for a shell. Put the line for yours in its start-up file:

	eval "$(commopt completion bash)"
	eval "$(commopt completion zsh)"    # after compinit
	commopt completion fish | source
	commopt completion powershell | Out-String | Invoke-Expression
`,
}

// Completing reads the table of commands, so it cannot be a part of the table's value.
func init() { completionCommand.setup = setupCompletion }

func setupCompletion(flags *flag.FlagSet) action {
	return func(_ context.Context, words []string) error {
		if last := len(words) - 1; last > 0 && words[0] == "-for" {
			// The word at the cursor has a colon in front, since some shells drop an empty argument.
			for _, candidate := range complete(words[1:last], strings.TrimPrefix(words[last], ":")) {
				fmt.Println(candidate)
			}
			return nil
		}
		operands, err := parseOwn(flags, words, 1)
		if err != nil {
			return err
		}
		if len(operands) == 0 || !slices.Contains(shells, operands[0]) {
			return usageError{errors.New("name a shell: " + strings.Join(shells, ", "))}
		}
		script, err := completionScripts.ReadFile("completion/" + operands[0])
		if err == nil {
			_, err = os.Stdout.Write(script)
		}
		return err
	}
}

// complete returns what the current word may become. Given nothing, a shell offers files.
func complete(before []string, current string) (found []string) {
	// Bash makes three words of -flag=value.
	before = slices.DeleteFunc(before, func(word string) bool { return word == "=" })
	if current == "=" {
		current = ""
	}
	kept := ""
	if name, value, ok := strings.Cut(current, "="); ok && strings.HasPrefix(name, "-") {
		before, current, kept = append(before, name), value, name+"="
	}
	comma := strings.LastIndex(current, ",") + 1
	kept, current = kept+current[:comma], current[comma:]
	for _, candidate := range candidates(before, strings.HasPrefix(current, "-")) {
		if strings.HasPrefix(candidate, current) {
			found = append(found, kept+candidate)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func candidates(before []string, wantsFlag bool) (all []string) {
	if len(before) == 0 || len(before) == 1 && before[0] == "help" {
		for _, c := range commands {
			all = append(all, c.name)
		}
		return append(all, "help")
	}
	c := find(before[0])
	if c == nil {
		return nil
	}
	if c == completionCommand && len(before) == 1 {
		return shells
	}
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	c.setup(flags)
	if last := before[len(before)-1]; !wantsFlag {
		if f := flags.Lookup(strings.TrimLeft(last, "-")); f != nil && strings.HasPrefix(last, "-") {
			return choices(f)
		}
		return nil
	}

	var names []string
	switch c {
	case runCommand, debugCommand:
		if args, _ := gocmd.Parse(gocmd.Run, flags, before[1:]); len(args.Packages) > 0 {
			return nil // the rest is the program's
		}
		fallthrough
	case buildCommand, explainCommand, rewriteCommand, reportCommand:
		names = gocmd.FlagNames(gocmd.Build)
	case testCommand:
		names = gocmd.FlagNames(gocmd.Test)
	case vetCommand:
		names = []string{"C", "diff", "fix", "json", "remarks", "tags"}
		fallthrough
	case lspCommand:
		for _, check := range checks.All() {
			names = append(names, check.Name)
		}
	}
	flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	for _, name := range names {
		all = append(all, "-"+name)
	}
	return all
}

// choices returns a flag's values, if its usage lists them.
func choices(f *flag.Flag) []string {
	if _, ok := f.Value.(*plan.Optimizations); ok {
		return strings.Split((^plan.Optimizations(0)).String(), ",")
	}
	if list, _ := flag.UnquoteUsage(f); strings.Contains(list, "|") {
		return strings.Split(list, "|")
	}
	return nil
}

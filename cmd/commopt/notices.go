package main

import (
	"context"
	"errors"
	"fmt"
	"go/scanner"
	"go/types"
	"os"
	"slices"

	"github.com/commopt/commopt/internal/command/gocmd"
)

// notices are what a command has said of the toolchain.
type notices []error

func (n *notices) tell(notice error) {
	if !slices.Contains(*n, notice) {
		*n = append(*n, notice)
		fmt.Fprintln(os.Stderr, "commopt:", notice)
	}
}

// explain reports whether a notice has given the cause of err: an outdated tool cannot read code that the compiler can.
func (n notices) explain(err error) bool {
	return errors.As(errors.Join(n...), new(gocmd.OutdatedError)) && (errors.As(err, new(types.Error)) || errors.As(err, new(scanner.ErrorList)))
}

// stopOutdatedVet ends go vet before it has the tool fail on every standard package.
// This is the first of go vet's calls whose standard error it shows.
func stopOutdatedVet(words []string) {
	if words[0] != "-V=full" {
		return
	}
	if g, err := gocmd.New(context.Background(), "", nil); err == nil && g.Outdated() != nil {
		fmt.Fprintln(os.Stderr, "commopt:", g.Outdated())
		os.Exit(1)
	}
}

package optimize

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/job/reaper"
)

// Executable returns the binary that target names. If target is one main
// package, or its files, it is rewritten and built into a temporary folder,
// which cleanup removes.
func Executable(ctx context.Context, flags []gocmd.Flag, target []string, disable plan.Optimizations, stderr io.Writer) (binary string, cleanup func(), err error) {
	if info, err := os.Stat(target[0]); err == nil && !info.IsDir() && !strings.HasSuffix(target[0], ".go") {
		if disable != 0 {
			flags = []gocmd.Flag{{Name: "disable"}}
		}
		if len(flags) > 0 {
			return "", nil, fmt.Errorf("-%s is for building, but %s is a binary", flags[0].Name, target[0])
		}
		binary, err := filepath.Abs(target[0])
		return binary, func() {}, err
	}

	dir, cleanup, err := reaper.TempDir("commopt-run-")
	if err != nil {
		return "", nil, err
	}
	if binary, err = buildInto(ctx, dir, flags, target, disable, stderr); err != nil {
		cleanup()
		return "", nil, err
	}
	return binary, cleanup, nil
}

// buildInto lets the go command name the binary, and refuse a library.
func buildInto(ctx context.Context, dir string, flags []gocmd.Flag, target []string, disable plan.Optimizations, stderr io.Writer) (string, error) {
	output := gocmd.Flag{Name: "o", Value: dir + string(filepath.Separator)}
	args := gocmd.Args{Flags: append(append([]gocmd.Flag{}, flags...), output), Packages: target}
	if err := Go(ctx, "build", args, disable, stderr, stderr); err != nil {
		return "", err
	}
	built, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	if len(built) != 1 {
		return "", fmt.Errorf("%s matches %d main packages; name one", target[0], len(built))
	}
	return filepath.Join(dir, built[0].Name()), nil
}

package soak

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/commopt/commopt/internal/testtools/scratch"
)

// BuildTool builds this checkout's commopt into dir.
func BuildTool(ctx context.Context, dir string) (tool string, err error) {
	tool = filepath.Join(dir, "commopt")
	return tool, build(ctx, "go", tool, "./cmd/commopt")
}

// BuildHeat builds examples/heat into dir.
func BuildHeat(ctx context.Context, tool, dir string) (heat string, err error) {
	heat = filepath.Join(dir, "heat")
	return heat, build(ctx, tool, heat, "./examples/heat")
}

func build(ctx context.Context, builder, binary, source string) (err error) {
	command := exec.CommandContext(ctx, builder, "build", "-ldflags=-s", "-o", binary, source)
	if command.Dir, err = scratch.Root(); err != nil {
		return err
	}
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", source, err, output)
	}
	return nil
}

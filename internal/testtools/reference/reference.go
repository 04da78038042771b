// Package reference builds unchanged programs against the sequential reading of
// the rules in its par folder.
//
// That par shares no code with the runtime, and sums floats with math/big.
package reference

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

// Build is go build with the reference laid over runtime/par. It sets the build
// tag "reference", under which a program can leave out calls that only the
// real package has.
func Build(ctx context.Context, args gocmd.Args) error {
	g, err := gocmd.New(ctx, args.Dir, args.Flags)
	if err != nil {
		return err
	}
	overlay, err := newOverlay()
	if err != nil {
		return err
	}
	maps.Copy(overlay, g.Overlay)
	dir, err := os.MkdirTemp("", "commopt-reference-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "overlay.json")
	if err := overlay.WriteFile(file); err != nil {
		return err
	}

	g = g.WithoutFusing().With(gocmd.Flag{Name: "overlay", Value: file}, gocmd.Flag{Name: "tags", Value: "reference"})
	var output strings.Builder
	if err := g.Run(ctx, &output, &output, "build", args.Packages...); err != nil {
		return fmt.Errorf("building against the reference: %w\n%s", err, &output)
	}
	return nil
}

func newOverlay() (gocmd.Overlay, error) {
	root, err := scratch.Root()
	if err != nil {
		return nil, err
	}
	runtime, reference := filepath.Join(root, "runtime", "par"), filepath.Join(root, "internal", "testtools", "reference", "par")
	hidden, err := os.ReadDir(runtime)
	if err != nil {
		return nil, err
	}
	shown, err := os.ReadDir(reference)
	if err != nil {
		return nil, err
	}
	overlay := gocmd.Overlay{}
	for _, file := range hidden {
		if !file.IsDir() {
			overlay[filepath.Join(runtime, file.Name())] = ""
		}
	}
	for _, file := range shown {
		overlay[filepath.Join(runtime, file.Name())] = filepath.Join(reference, file.Name())
	}
	return overlay, nil
}

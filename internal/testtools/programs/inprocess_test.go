package programs

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"github.com/commopt/commopt/internal/command/gocmd"
)

// inProcessOverlay wraps par.Main, so that a program can run its ranks as
// goroutines. They send the same messages as processes do, at a small part of
// the cost when ranks outnumber cores.
func inProcessOverlay(dir string) (gocmd.Flag, error) {
	par, renamed, file := filepath.Join(root, "runtime", "par"), filepath.Join(dir, "world.go"), filepath.Join(dir, "overlay.json")
	world, err := os.ReadFile(filepath.Join(par, "world.go"))
	if err != nil {
		return gocmd.Flag{}, err
	}
	overlay := gocmd.Overlay{
		filepath.Join(par, "world.go"):     renamed,
		filepath.Join(par, "inprocess.go"): filepath.Join(root, "internal", "testtools", "programs", "testdata", "overlay", "inprocess.go"),
	}
	world = bytes.Replace(world, []byte("\nfunc Main("), []byte("\nfunc realMain("), 1)
	return gocmd.Flag{Name: "overlay", Value: file}, errors.Join(os.WriteFile(renamed, world, 0o666), overlay.WriteFile(file))
}

// Package scratch makes throwaway modules that use this checkout of commopt, as
// a user's module would. Tests and benchmarks build their programs in them.
package scratch

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/commopt/commopt/internal/command/gocmd"
)

// Commopt is the path of this module.
const Commopt = "github.com/commopt/commopt"

// Root returns the top of the checkout that holds the current folder.
func Root() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if mod, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil && modfile.ModulePath(mod) == Commopt {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", errors.New("the current folder is not inside a checkout of commopt")
		}
		dir = filepath.Dir(dir)
	}
}

// Module makes dir a module with the given path. It takes over commopt's own
// requirements, so that building it needs no network.
func Module(dir, path string) error {
	root, err := Root()
	if err != nil {
		return err
	}
	ours, err := os.ReadFile(filepath.Join(root, "go.mod"))
	if err != nil {
		return err
	}
	mod, err := modfile.Parse("go.mod", ours, nil)
	if err != nil {
		return err
	}
	if err := errors.Join(mod.AddModuleStmt(path), mod.AddRequire(Commopt, "v0.0.0"), mod.AddReplace(Commopt, "", root, "")); err != nil {
		return err
	}
	sum, err := os.ReadFile(filepath.Join(root, "go.sum"))
	if err != nil {
		return err
	}
	return Write(dir, map[string][]byte{"go.mod": modfile.Format(mod.Syntax), "go.sum": sum})
}

// Output returns the flags of go build for a binary that is run and thrown away.
// It has no symbols, which halves the time of a link and leaves tracebacks as they are.
func Output(name string) []gocmd.Flag {
	return []gocmd.Flag{{Name: "o", Value: name}, {Name: "ldflags", Value: "-s"}}
}

// Experiment returns the GOEXPERIMENT that keeps commopt to the standard library which the test was built with.
// Left to itself, it would compile that again for vectors.
func Experiment() string { return cmp.Or(os.Getenv("GOEXPERIMENT"), "nosimd") }

// A test that builds, and the compilers that it starts, collect garbage less often, unless GOGC is set.
func init() {
	if testing.Testing() && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
		_ = os.Setenv("GOGC", "400") // the name is valid
	}
}

// Write creates files below dir, by slash-separated relative name.
func Write(dir string, files map[string][]byte) error {
	for name, content := range files {
		name = filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Package release owns what the tool knows of itself: its version, where it was
// built from, and which runtimes it fits.
package release

import (
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"golang.org/x/mod/modfile"
)

// Module is the path of the module that has both the tool and the runtime.
const Module = "github.com/commopt/commopt"

// An Origin is where a copy of the module is from.
type Origin struct {
	Version string // if it has one
	Dir     string // if it is a checkout
}

func (o Origin) String() string {
	switch {
	case o.Version != "" && o.Dir != "":
		return o.Version + " from " + o.Dir
	case o.Dir != "":
		return "devel from " + o.Dir
	case o.Version != "":
		return o.Version
	}
	return "devel"
}

// Tool returns the origin of the running program.
func Tool() (o Origin) {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == Module {
		m := &info.Main
		if m.Replace != nil {
			m = m.Replace
		}
		if m.Version != "(devel)" {
			o.Version = m.Version
		}
		if m.Sum != "" { // it came through the module cache
			return o
		}
	}
	_, file, _, _ := runtime.Caller(0)
	if dir := filepath.Join(file, "..", "..", "..", ".."); filepath.IsAbs(dir) && IsCheckout(dir) {
		o.Dir = dir
	}
	return o
}

// IsCheckout reports whether dir is the top of a copy of the module.
func IsCheckout(dir string) bool {
	mod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	return err == nil && modfile.ModulePath(mod) == Module
}

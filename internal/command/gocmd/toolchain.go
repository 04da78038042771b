package gocmd

import (
	"fmt"
	"go/version"
	"regexp"
	"runtime"

	"github.com/commopt/commopt/internal/command/release"
)

// Notify is given what the user should know of the toolchain, though the work can go on.
var Notify = func(error) {}

// A version string may have "devel" in front, and experiments or a date behind.
var releaseName = regexp.MustCompile(`go1\.\d+(\.\d+|rc\d+|beta\d+)?`)

func releaseOf(goVersion string) string { return releaseName.FindString(goVersion) }

// An OutdatedError says that the tool was built with an older Go than the go
// command, and so cannot read all the code that the go command compiles.
type OutdatedError struct{ Tool, Toolchain string }

func (e OutdatedError) Error() string {
	return fmt.Sprintf("this tool was built with %s, which is older than the go command's %s; install it again: GOTOOLCHAIN=%[2]s %s",
		e.Tool, e.Toolchain, release.Tool().Install())
}

// Outdated returns an [OutdatedError] or nil.
func (g *Go) Outdated() error { return outdated(releaseOf(runtime.Version()), g.Version) }

func outdated(tool, toolchain string) error {
	if tool == "" || version.Compare(version.Lang(tool), version.Lang(toolchain)) >= 0 {
		return nil
	}
	return OutdatedError{tool, toolchain}
}

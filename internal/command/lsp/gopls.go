package lsp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/command/gocmd"
)

// install gets the gopls that the proxy is tested with.
const install = "go install golang.org/x/tools/gopls@v0.23.0"

// FindGopls returns the named program. Without a name it looks on PATH, and then
// where go install puts programs, which editors often lack on theirs.
func FindGopls(ctx context.Context, name string) (string, error) {
	if name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("-gopls: %w; install gopls with: %s", err, install)
		}
		return path, nil
	}
	if path := goplsIn(filepath.SplitList(os.Getenv("PATH"))); path != "" {
		return path, nil
	}
	out, _ := gocmd.Command(ctx, "", "env", "GOBIN", "GOPATH").Output()
	gobin, gopath, _ := strings.Cut(strings.TrimRight(string(out), "\r\n"), "\n")
	dirs := []string{gobin}
	for _, dir := range filepath.SplitList(gopath) {
		dirs = append(dirs, filepath.Join(dir, "bin"))
	}
	if path := goplsIn(dirs); path != "" {
		return path, nil
	}
	return "", errors.New("gopls is not installed; install it with: " + install)
}

// goplsIn passes over a link to this program.
func goplsIn(dirs []string) string {
	name, _ := os.Executable()
	self, _ := os.Stat(name)
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, "gopls")); err == nil && filepath.IsAbs(dir) {
			if found, _ := os.Stat(path); !os.SameFile(found, self) {
				return path
			}
		}
	}
	return ""
}

// Serves reports whether gopls, given these arguments, is a server on its
// standard input and output, as against running a command such as "version".
func Serves(args []string) (bool, error) {
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		switch {
		case args[i] == "serve":
		case !strings.HasPrefix(args[i], "-"):
			return false, nil
		case name == "listen" || name == "port":
			return false, fmt.Errorf("-%s: the proxy serves only on its standard input and output; to share a gopls, use -remote", name)
		case !hasValue && !slices.Contains(switches, name):
			i++
		}
	}
	return true, nil
}

// switches are the flags of gopls that take no value.
var switches = []string{"v", "verbose", "vv", "veryverbose", "rpc.trace"}

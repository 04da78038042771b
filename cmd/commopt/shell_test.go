package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/mod/module"

	"github.com/commopt/commopt/internal/testtools/manual"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

// notRun has the only commands of shell blocks that TestShellBlocks leaves out.
var notRun = regexp.MustCompile(strings.Join([]string{
	`^\.ci/|go test .*\./\.\.\.$|/cmd/crosscheck `, // CI, and its own steps
	`go run \./bench/`,           // minutes each
	`^apt-get |^go install \S+@`, // downloads; CI installs the same
	`/cmd/commopt@VERSION$`,      // TestInstalled has these, with a version
}, "|"))

// TestShellBlocks runs the manual's shell blocks that need no cluster, a page's in one module. Each has to succeed.
func TestShellBlocks(t *testing.T) {
	long(t, "sh", "git", "dlv")
	root, pages := theManual(t)
	library, proxy := t.TempDir(), t.TempDir()
	if err := errors.Join(scratch.Write(library, map[string][]byte{"solver.go": []byte("package solver\n")}),
		addVersion(proxy, module.Version{Path: "example.com/solver", Version: "v1.2.0"}, library)); err != nil {
		t.Fatal(err)
	}
	others := "file://" + terminal{T: t}.expect("go env GOMODCACHE", "") + "/cache/download"
	ran := 0
	for _, page := range pages {
		var scripts []string
		for _, block := range page.Blocks() {
			if script := scriptOf(block, root); script != "" {
				scripts = append(scripts, script)
			}
		}
		if ran += len(scripts); scripts == nil {
			continue
		}
		t.Run(page.Name, func(t *testing.T) {
			home := t.TempDir()
			user := terminal{t, t.TempDir(), []string{
				"GOPROXY=file://" + proxy + "," + others, "GOSUMDB=off", "GOFLAGS=-buildvcs=false", "TERM=dumb",
				"GOBIN=" + home, "GOENV=" + filepath.Join(home, "go.env"), "GIT_CONFIG_GLOBAL=" + filepath.Join(home, "gitconfig"),
			}}
			user.furnish(root, strings.Join(scripts, "\n"))
			for _, script := range scripts {
				user.expect("set -e\n"+script, "")
			}
		})
	}
	if ran < 15 {
		t.Errorf("only %d blocks were found", ran)
	}
}

// scriptOf returns the commands of a block that are to be run here. One that names the tool's source is for the checkout.
func scriptOf(block manual.Block, root string) string {
	if block.Language != "sh" || block.NeedsCluster() {
		return ""
	}
	var lines []string
	for _, command := range block.Commands() {
		if strings.Contains(command, " ./cmd/commopt") {
			command = "(cd '" + root + "' && " + command + ")"
		}
		if !notRun.MatchString(command) {
			lines = append(lines, command)
		}
	}
	return strings.Join(lines, "\n")
}

// furnish gives the folder what some commands take for granted: a program, its binary, and the examples that they name.
func (t terminal) furnish(root, commands string) {
	t.expect("commopt init rod", "")
	for _, name := range regexp.MustCompile(`\./(solver|binary)\b`).FindAllString(commands, -1) {
		t.expect("test -e "+name+" || commopt build -o "+name+" .", "")
	}
	for _, name := range regexp.MustCompile(`examples/\w+`).FindAllString(commands, -1) {
		if err := os.CopyFS(filepath.Join(t.dir, name), os.DirFS(filepath.Join(root, name))); err != nil && !errors.Is(err, fs.ErrExist) {
			t.Fatal(err)
		}
	}
}

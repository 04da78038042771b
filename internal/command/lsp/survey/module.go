package survey

import (
	"bytes"
	"go/build/constraint"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const commopt = "github.com/commopt/commopt"

// cached matches a path in the module cache, which the go command refuses to overlay.
var cached = regexp.MustCompile(`@v\d+\.\d+\.\d+[^/\\]*[/\\]`)

// Root returns the folder of the module that a Go file of the user's is in, or "".
func Root(file string) string {
	if !strings.HasSuffix(file, ".go") || cached.MatchString(file) {
		return ""
	}
	return above(filepath.Dir(file), "go.mod")
}

// Concerned reports whether the module can import commopt. It runs no command,
// so that other projects pay nothing for the proxy.
func (j Job) Concerned() bool {
	name := filepath.Join(j.Root, "go.mod")
	saved, _ := os.ReadFile(name)
	if bytes.Contains(saved, []byte(commopt)) || strings.Contains(j.Open[name], commopt) {
		return true
	}
	// In a workspace, a module may import what it does not require.
	workspace := os.Getenv("GOWORK")
	for _, setting := range j.Env {
		if value, ok := strings.CutPrefix(setting, "GOWORK="); ok {
			workspace = value
		}
	}
	if workspace == "" || workspace == "auto" {
		return above(j.Root, "go.work") != ""
	}
	return workspace != "off"
}

// above returns the nearest folder, from dir upwards, that has a file of this name.
func above(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// own returns the open Go files of the module.
func (j Job) own() (files []string) {
	for name := range j.Open {
		if Root(name) == j.Root {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return files
}

// A query is what one run of the go command can load.
type query struct {
	patterns []string
	tests    bool
}

// queries name the packages of some open files.
func (j Job) queries(files []string) (queries []query) {
	var folders query
	for _, name := range files {
		if standsAlone(j.Open[name]) {
			queries = append(queries, query{patterns: []string{name}})
			continue
		}
		if dir := filepath.Dir(name); !slices.Contains(folders.patterns, dir) {
			folders.patterns = append(folders.patterns, dir)
		}
		folders.tests = folders.tests || isTest(name)
	}
	if folders.patterns != nil {
		queries = append(queries, folders)
	}
	return queries
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// standsAlone recognizes a program that is run by its file's name, as gopls does.
func standsAlone(text string) bool {
	ignored := false
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "package" {
			return ignored && words[1] == "main"
		}
		if expr, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			ignored = expr.String() == "ignore"
		}
	}
	return false
}

package main

import (
	"flag"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/testtools/manual"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

var (
	inline     = regexp.MustCompile("`([^`\n]+)`")
	invocation = regexp.MustCompile(`(?:^|[\s(])(commopt|go run|go test) ([^\n#|&;)>]*)`)
	variable   = regexp.MustCompile(`COMMOPT_[A-Z_]*[A-Z]\b`)
	ourFolder  = regexp.MustCompile(`^\./(analyzer|bench|cmd/commopt|examples|internal|rewrite|runtime|testdata)\b`)
)

func theManual(t *testing.T) (root string, pages []manual.Page) {
	root, err := scratch.Root()
	if err == nil {
		pages, err = manual.Pages()
	}
	if err != nil {
		t.Fatal(err)
	}
	return root, pages
}

// A command within a sentence cannot be run, and a benchmark takes too long. But each has to name only commands,
// flags, folders and variables that exist.
func TestCommandsOfTheManual(t *testing.T) {
	root, pages := theManual(t)
	source := map[string]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if name == ".git" || name == "bin" {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" {
			return err
		}
		text, err := os.ReadFile(filepath.Join(root, name))
		source[path.Dir(name)] += string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, page := range pages {
		for _, m := range invocation.FindAllStringSubmatch(commandsIn(page), -1) {
			if word := unknownWord(m[1], strings.Fields(m[2]), source); word != "" {
				t.Errorf("%s: there is no %s for %s", page.Name, word, strings.TrimSpace(m[0]))
			}
			checked++
		}
		for _, v := range variable.FindAllString(page.Text, -1) {
			if !knowsVariable(v, source) {
				t.Errorf("%s: nothing reads %s", page.Name, v)
			}
		}
	}
	if checked < 50 {
		t.Errorf("only %d commands were found", checked)
	}
}

// commandsIn returns a page's shell code, and its code within lines.
func commandsIn(page manual.Page) string {
	var lines []string
	for _, block := range page.Blocks() {
		lines = append(lines, block.Commands()...)
	}
	for _, m := range inline.FindAllStringSubmatch(page.Prose(), -1) {
		lines = append(lines, m[1])
	}
	return strings.Join(lines, "\n")
}

// unknownWord follows a command line from the tool's flags, over a package of ours, to that program's flags.
func unknownWord(tool string, words []string, source map[string]string) string {
	hasFlag := func(string) bool { return true }
	if tool == "commopt" && len(words) > 0 {
		c := find(words[0])
		if c == nil && words[0] != "help" && words[0] != strings.ToUpper(words[0]) {
			return words[0]
		} else if c != nil && c != vetCommand && c != lspCommand { // which pass flags on
			known := candidates([]string{c.name}, true)
			hasFlag = func(name string) bool { return slices.Contains(known, name) || slices.Contains(known, "-"+name) }
		}
	}
	quoted := false
	for k, word := range words {
		word = strings.Trim(word, "[]")
		name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
		switch folder := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(word, "./"), "..."), "/"); {
		case quoted || strings.Count(word, "'") == 1:
			quoted = quoted != (strings.Count(word, "'") == 1)
		case tool == "go run" && folder == "cmd/commopt":
			return unknownWord("commopt", words[k+1:], source)
		case ourFolder.MatchString(word) && !strings.HasSuffix(word, "..."):
			if source[folder] == "" {
				return word
			} else if tool == "go run" || words[0] == "run" {
				code := source[folder] + source["bench/internal/rig"] + source["bench/internal/trial"] + source["examples/graphfile"]
				hasFlag = func(name string) bool { return strings.Contains(code, `"`+name+`"`) }
			}
		case words[0] == "run" && strings.HasPrefix(word, "."):
			return "" // the rest is for a program of the reader's
		case strings.HasPrefix(word, "-") && name != "" && !hasFlag(name):
			return word
		}
	}
	return ""
}

func knowsVariable(name string, source map[string]string) bool {
	flags := flag.NewFlagSet("run", flag.ContinueOnError)
	runCommand.setup(flags)
	short := strings.TrimPrefix(name, "COMMOPT_")
	if flags.Lookup(strings.ReplaceAll(strings.ToLower(short), "_", "-")) != nil {
		return true
	}
	for _, code := range source {
		if strings.Contains(code, name) || strings.Contains(code, `"`+short+`"`) {
			return true
		}
	}
	return false
}

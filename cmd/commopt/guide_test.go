package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/testtools/scratch"
)

var (
	prompt    = regexp.MustCompile(`(?m)^\$ `)
	directive = regexp.MustCompile(`(?m)^\s*//line .*$|/\*line [^*]*\*/`)
)

// TestGuide follows each page as a reader does, in a module of its own, or in the checkout if the page has no program.
//
// A Go block that starts with "package" is main.go, and a block with a name after its language is that file. A console block has
// commands with all that they print, where … stands for the rest of a line, or by itself for any lines. Any other Go block
// is a quotation from the folder: from the program, or from what commopt has written.
func TestGuide(t *testing.T) {
	long(t, "sh", "dlv")
	root, pages := theManual(t)
	for _, page := range pages {
		if page.Name != "README.md" && !strings.HasPrefix(page.Name, "docs/guide/") {
			continue
		}
		t.Run(filepath.Base(page.Name), func(t *testing.T) {
			user := terminal{t, root, []string{"GOPROXY=off", "GOFLAGS=-buildvcs=false", "LC_ALL=C", "TERM=dumb"}}
			if strings.Contains(page.Text, "\npackage main\n") {
				if user = user.elsewhere(); !strings.Contains(page.Text, "$ commopt init") {
					user.expect("commopt init rod", "")
				}
			}
			for _, block := range page.Blocks() {
				user.follow(block.Language, block.File, block.Text)
			}
		})
	}
}

func (t terminal) follow(language, file, text string) {
	if strings.HasPrefix(text, "package ") && file == "" {
		file = "main.go"
	}
	switch {
	case file != "":
		if err := scratch.Write(t.dir, map[string][]byte{file: []byte(text)}); err != nil {
			t.Fatal(err)
		}
	case language == "go" && !t.hasSource(text):
		t.Errorf("no file has\n%s", text)
	case language == "console":
		for _, step := range prompt.Split(text, -1)[1:] {
			line, want, _ := strings.Cut(step, "\n")
			pattern := strings.NewReplacer("\n…\n", "\n(?:.*\n)*", "…", ".*").Replace("\n" + regexp.QuoteMeta(want))
			if got, _ := t.run(line); !regexp.MustCompile("^" + pattern + "$").MatchString("\n" + got) {
				t.Errorf("$ %s\n%sbut the page shows\n%s", line, got, want)
			}
		}
	}
}

// hasSource reports whether a Go file in the folder has some text, but for spaces and line directives.
func (t terminal) hasSource(text string) (found bool) {
	bare := func(source string) string {
		return strings.Join(strings.Fields(directive.ReplaceAllString(source, "")), "")
	}
	err := filepath.WalkDir(t.dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || found || filepath.Ext(path) != ".go" {
			return err
		}
		source, err := os.ReadFile(path)
		found = strings.Contains(bare(string(source)), bare(text))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

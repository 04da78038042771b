// Package manual gives tests the code on the project's pages.
package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/commopt/commopt/internal/testtools/scratch"
)

// A Page is a Markdown file, named from the root of the checkout.
type Page struct{ Name, Text string }

// Pages returns all but the changelog, which may name what is gone.
func Pages() (pages []Page, err error) {
	root, err := scratch.Root()
	if err != nil {
		return nil, err
	}
	checkout := os.DirFS(root)
	err = fs.WalkDir(checkout, ".", func(name string, _ fs.DirEntry, err error) error {
		if name == ".git" || name == "bin" {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".md" || name == "CHANGELOG.md" {
			return err
		}
		text, err := fs.ReadFile(checkout, name)
		pages = append(pages, Page{name, string(text)})
		return err
	})
	return pages, err
}

// A Block is fenced code. A name may follow its language.
type Block struct{ Language, File, Text string }

var fenced = regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$")

// Blocks returns the page's, in order.
func (p Page) Blocks() (blocks []Block) {
	for _, m := range fenced.FindAllStringSubmatch(p.Text, -1) {
		blocks = append(blocks, Block{m[1], m[2], m[3]})
	}
	return blocks
}

// Prose returns the page without its blocks.
func (p Page) Prose() string { return fenced.ReplaceAllString(p.Text, "") }

// Commands returns those of a shell block or of a console session, without their comments.
func (b Block) Commands() (commands []string) {
	for line := range strings.Lines(strings.ReplaceAll(b.Text, "\\\n", " ")) {
		line, prompted := strings.CutPrefix(line, "$ ")
		if line, _, _ = strings.Cut(line, "#"); (b.Language == "sh" || prompted) && strings.TrimSpace(line) != "" {
			commands = append(commands, strings.TrimSpace(line))
		}
	}
	return commands
}

var launcher = regexp.MustCompile(`\b(srun|mpirun|mpiexec)\b| -host(s|file) |COMMOPT_RANK=`)

// NeedsCluster reports whether b is a shell block for package clustertest to run. The tests of the tool run the others.
func (b Block) NeedsCluster() bool {
	return b.Language == "sh" && launcher.MatchString(strings.Join(b.Commands(), "\n"))
}

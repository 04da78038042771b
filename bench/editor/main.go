// Editor measures what "commopt lsp" adds to the time that gopls takes to
// answer, and how soon its own findings and hints follow an edit.
//
//	go run ./bench/editor [-rounds N] [-requests N]
//
// It needs gopls. Each round starts both servers afresh, in turn, on a module
// that holds a copy of examples/multigrid.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
	"github.com/commopt/commopt/internal/command/lsp"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

var requests = flag.Int("requests", 100, "the `number` of requests of each kind in a round; a tenth as many of the slow kinds")

func main() { rig.Main("editor", 5, run) }

// A server is a contender, with each round's figure in milliseconds by what was timed.
type server struct {
	command []string
	proxied bool
	figures map[string]table.Series
}

func run(r *rig.Rig) error {
	if *requests < 10 {
		return fmt.Errorf("-requests has to be at least 10, not %d", *requests)
	}
	gopls, err := lsp.FindGopls(context.Background(), "")
	if err != nil {
		return err
	}
	file := r.Path("module", "main.go")
	if err := errors.Join(r.BuildGo(), writeModule(file)); err != nil {
		return err
	}
	alone := &server{[]string{gopls}, false, map[string]table.Series{}}
	proxied := &server{[]string{r.Path("commopt"), "lsp", "-gopls", gopls}, true, map[string]table.Series{}}
	for round := range 1 + r.Rounds {
		for _, s := range rig.Turns(round, []*server{alone, proxied}) {
			figures, err := visit(exec.Command(s.command[0], s.command[1:]...), file, s.proxied)
			if err != nil {
				return fmt.Errorf("%s: %w", s.command[0], err)
			}
			for name, figure := range figures {
				if round > 0 { // the first fills the caches
					s.figures[name] = append(s.figures[name], figure)
				}
			}
		}
	}

	table.Header("median, ms", "gopls", "commopt lsp", "added", "ratio (range)")
	for _, name := range append(requestNames(), whileTyping, whileChecking, toError) {
		a, p := alone.figures[name], proxied.figures[name]
		table.Row(name, a, p, p.Less(a), p.Over(a).Spread())
	}
	for _, name := range []string{toFinding, toHint} {
		table.Row(name, "", proxied.figures[name], "", "")
	}
	return nil
}

func writeModule(file string) error {
	root, err := scratch.Root()
	if err != nil {
		return err
	}
	text, err := os.ReadFile(filepath.Join(root, "examples", "multigrid", "main.go"))
	if err != nil {
		return err
	}
	dir := filepath.Dir(file)
	return errors.Join(scratch.Write(dir, map[string][]byte{filepath.Base(file): append(text, playground...)}), scratch.Module(dir, "user"))
}

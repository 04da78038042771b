package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/command/save"
	"github.com/commopt/commopt/internal/job/control/profile"
)

// Options say how to find the program. What they leave out is taken from the statistics.
type Options struct {
	Flags    []gocmd.Flag
	Patterns []string
	Disable  plan.Optimizations
}

// A program is the source as it is now, and its plan. A page shows no file but
// the program's own, whatever the statistics name.
type program struct {
	dir      string
	packages []*packages.Package
	files    map[string]*file
	blocks   map[spot][]*block // more than one for a block that is compiled for each call
}

// A spot is a line of a file.
type spot struct {
	file string
	line int
}

// A block is a planned one, and the package whose tags it has.
type block struct {
	*plan.Block
	tagSpace string
}

// looseFiles is what the go command calls a package that is given as files.
const looseFiles = "command-line-arguments"

func loadProgram(ctx context.Context, job *profile.Job, opts Options) (*program, error) {
	flags, patterns := opts.Flags, opts.Patterns
	if job.Build.Tags != "" {
		flags = slices.Insert(slices.Clone(flags), 0, gocmd.Flag{Name: "tags", Value: job.Build.Tags})
	}
	if err := opts.Disable.Set(job.Build.Disabled); err != nil {
		return nil, fmt.Errorf("the statistics are not this commopt's: %w", err)
	}
	main, tests := strings.CutSuffix(job.Build.Package, ".test")
	if len(patterns) == 0 {
		if patterns = defaultPatterns(main, job.Lines); patterns == nil {
			return nil, errors.New("the statistics do not say which program ran; name its package or files after them")
		}
	}
	g, err := gocmd.New(ctx, "", flags)
	if err != nil {
		return nil, err
	}
	planned, err := optimize.NewPlan(ctx, g, patterns, optimize.Options{Tests: tests, Disable: opts.Disable})
	if err != nil && len(opts.Patterns) == 0 && ctx.Err() == nil {
		return nil, fmt.Errorf("cannot load %s, the program that ran; run this in its module, or name its package or files after the statistics:\n%s",
			strings.Join(patterns, " "), err.Error())
	} else if err != nil {
		return nil, err
	}
	return newProgram(g, planned)
}

func defaultPatterns(main string, lines []profile.Line) (patterns []string) {
	if main != looseFiles {
		if module.CheckImportPath(main) != nil || slices.Contains([]string{"all", "std", "cmd", "tool", "work"}, main) {
			return nil
		}
		return []string{main}
	}
	for _, l := range lines {
		if !slices.Contains(patterns, l.File) && isMainFile(l.File) {
			patterns = append(patterns, l.File)
		}
	}
	return patterns
}

func isMainFile(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || filepath.Ext(name) != ".go" {
		return false
	}
	tree, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.PackageClauseOnly)
	return err == nil && tree.Name.Name == "main"
}

func newProgram(g *gocmd.Go, planned *optimize.Plan) (*program, error) {
	rewritten, err := planned.Rewrite()
	if err != nil {
		return nil, err
	}
	p := &program{dir: g.Dir, packages: planned.Packages, files: make(map[string]*file), blocks: make(map[spot][]*block)}
	for _, pkg := range planned.Packages {
		for _, name := range pkg.GoFiles {
			text, err := g.Overlay.ReadFile(name)
			if err != nil {
				return nil, err
			}
			p.files[name] = &file{name: name, short: p.shorten(name, pkg), text: text, rewritten: rewritten[name]}
		}
	}
	for _, pkg := range planned.Plans {
		for _, b := range pkg.Blocks {
			at := spot{b.Pos.Filename, b.Pos.Line}
			p.blocks[at] = append(p.blocks[at], &block{b, pkg.Path})
		}
	}
	return p, nil
}

// shorten keeps the machine's folders off the page.
func (p *program) shorten(name string, pkg *packages.Package) string {
	short := save.Relative(p.dir, name)
	if filepath.IsAbs(short) {
		return path.Join(strings.TrimPrefix(pkg.PkgPath, looseFiles), filepath.Base(name))
	}
	return filepath.ToSlash(short)
}

// label names a file by as little as tells it from the program's others.
func (p *program) label(name string) string {
	base := path.Base(filepath.ToSlash(name))
	f := p.files[name]
	if f == nil {
		return path.Join(path.Base(path.Dir(name)), base)
	}
	if f.label == "" {
		for _, other := range p.files {
			if other != f && filepath.Base(other.name) == base {
				f.label = f.short
			}
		}
		f.label = cmp.Or(f.label, base)
	}
	return f.label
}

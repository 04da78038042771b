package standalone

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/command/library"
	"github.com/commopt/commopt/internal/command/save"
)

// outsiders is where the modules go that lie outside the top one. No package can have this name.
const outsiders = "_modules"

// A layout says where each module goes.
type layout struct {
	top    string            // the folder that becomes the copy's top
	places map[string]string // of the folders to copy, in the copy
	mods   map[string]*modfile.File
	work   *modfile.WorkFile
	cached []*packages.Module // those that are copied from the module cache
}

func (s *Survey) newLayout(cached []*packages.Module) (*layout, error) {
	l := &layout{places: map[string]string{}, mods: map[string]*modfile.File{}, cached: cached}
	var roots []string
	addReplacements := func(dir string, directives []*modfile.Replace) {
		for _, r := range directives {
			// A replacement that is vendored, or not required, need not exist.
			if _, err := os.Stat(resolve(dir, r.New.Path)); r.New.Version == "" && err == nil {
				roots = append(roots, resolve(dir, r.New.Path))
			}
		}
	}
	for _, m := range s.mains {
		text, err := s.g.Overlay.ReadFile(resolve(s.g.Dir, m.GoMod))
		if err != nil {
			return nil, err
		}
		if l.mods[m.Dir], err = modfile.Parse(m.GoMod, text, nil); err != nil {
			return nil, err
		}
		addReplacements(m.Dir, l.mods[m.Dir].Replace)
		if roots = append(roots, m.Dir); save.Within(m.Dir, s.g.Dir) && len(m.Dir) > len(l.top) {
			l.top = m.Dir
		}
	}
	l.top = cmp.Or(l.top, s.home())
	if s.g.Workspace != "" {
		text, err := s.g.Overlay.ReadFile(s.g.Workspace)
		if err != nil {
			return nil, err
		}
		if l.work, err = modfile.ParseWork(s.g.Workspace, text, nil); err != nil {
			return nil, err
		}
		addReplacements(s.home(), l.work.Replace)
	}
	if s.vendor != "" {
		l.places[s.vendor] = "vendor"
	}
	for _, m := range cached {
		l.places[m.Dir] = l.freePlace(library.Name(m))
	}
	slices.Sort(roots) // a folder comes before those in it
	for _, root := range roots {
		place, ok := l.placeOf(root)
		if !ok {
			place = l.freePlace(filepath.Base(root))
		}
		l.places[root] = place
	}
	return l, nil
}

// placeOf returns where a file or folder goes, if it lies in one that is copied.
func (l *layout) placeOf(name string) (string, bool) {
	for dir := name; ; dir = filepath.Dir(dir) {
		if place, ok := l.places[dir]; ok || dir == l.top {
			return filepath.Join(place, save.Relative(dir, name)), true
		} else if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

func (l *layout) freePlace(name string) string {
	taken := slices.Collect(maps.Values(l.places))
	for place, n := filepath.Join(outsiders, name), 2; ; n++ {
		_, err := os.Lstat(filepath.Join(l.top, place))
		if err != nil && !slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, place) }) {
			return place
		}
		place = filepath.Join(outsiders, fmt.Sprint(name, n))
	}
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// respell turns a path in a directive in the folder dir into one for the copy, where the directive is in the folder at.
func (l *layout) respell(path, dir, at string) string {
	target := resolve(dir, path)
	place, copied := l.places[target]
	if !copied { // it is absent, but its name has to be the same in every directive
		place = filepath.Join(outsiders, "_absent", filepath.Base(target))
	}
	rel, _ := filepath.Rel(at, place) // both are local
	if rel = filepath.ToSlash(rel); modfile.IsDirectoryPath(rel) {
		return rel
	}
	return "./" + rel
}

func (l *layout) respellAll(directives []*modfile.Replace, dir, at string) {
	for _, r := range directives {
		if r.New.Version == "" {
			setPath(r.Syntax, l.respell(r.New.Path, dir, at))
		}
	}
}

// setPath changes the last word of a directive.
func setPath(line *modfile.Line, path string) {
	line.Token[len(line.Token)-1] = modfile.AutoQuote(path)
}

// redirect writes the files that name modules by their folders.
func (c *copier) redirect() error {
	var directives library.Directives = c.mods[c.mains[0].Dir]
	if c.work != nil {
		directives = c.work
	}
	for _, m := range c.cached {
		c.tree[filepath.Join(c.places[m.Dir], "go.mod")] = save.Entry{Source: m.GoMod} // the module may have none of its own
		// The folder is respelled below, like any other.
		if err := library.Replace(directives, m, m.Dir); err != nil {
			return err
		}
	}
	generated := func(syntax *modfile.FileSyntax) save.Entry {
		return save.Entry{Content: append([]byte(save.Generated+"\n"), modfile.Format(syntax)...)}
	}
	for _, m := range c.mains {
		mod, at := c.mods[m.Dir], c.places[m.Dir]
		c.respellAll(mod.Replace, m.Dir, at)
		c.tree[filepath.Join(at, "go.mod")] = generated(mod.Syntax)
		// With -modfile, the sums are beside that file.
		if err := c.copyIfPresent(strings.TrimSuffix(resolve(c.g.Dir, m.GoMod), ".mod")+".sum", filepath.Join(at, "go.sum")); err != nil {
			return err
		}
	}
	if c.work != nil {
		c.respellAll(c.work.Replace, c.home(), ".")
		for _, use := range c.work.Use {
			setPath(use.Syntax, c.respell(use.Path, c.home(), "."))
		}
		c.tree["go.work"] = generated(c.work.Syntax)
		if err := c.copyIfPresent(c.g.Workspace+".sum", "go.work.sum"); err != nil {
			return err
		}
	}
	if c.vendor == "" {
		return nil
	}
	// The go command insists that the vendor folder's list has the same replacements.
	text, err := os.ReadFile(filepath.Join(c.vendor, "modules.txt"))
	var list []byte
	for line := range strings.Lines(string(text)) {
		if module, path, ok := strings.Cut(strings.TrimSpace(line), " => "); ok && modfile.IsDirectoryPath(path) {
			line = module + " => " + c.respell(path, c.home(), ".") + "\n"
		}
		list = append(list, line...)
	}
	c.tree[filepath.Join("vendor", "modules.txt")] = save.Entry{Content: list}
	return err
}

func (c *copier) copyIfPresent(name, place string) error {
	text, err := c.g.Overlay.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	c.tree[place] = save.Entry{Content: text}
	return err
}

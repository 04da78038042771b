package standalone

import (
	"debug/buildinfo"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/command/release"
	"github.com/commopt/commopt/internal/command/save"
)

// copyModules takes the files of every module, as the user's overlay has them.
func (c *copier) copyModules() error {
	for root := range c.places {
		if err := c.copyFolder(root, root); err != nil {
			return err
		}
	}
	for name, actual := range c.g.Overlay {
		if place, ok := c.placeOf(name); ok && actual == "" {
			delete(c.tree, place)
			delete(c.goFiles, name)
		} else if ok {
			c.add(name, actual)
		}
	}
	return nil
}

func (c *copier) add(name, actual string) {
	place, _ := c.placeOf(name)
	if filepath.Ext(name) == ".go" {
		c.goFiles[name] = true
	}
	c.tree[place] = save.Entry{Source: actual}
}

func (c *copier) copyFolder(root, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		if c.leavesOut(root, name) {
			continue
		}
		info, err := os.Stat(name)
		switch isLink := entry.Type() == fs.ModeSymlink; {
		case isLink && (err != nil || info.IsDir() && !c.needed[name]):
			err = c.copyLink(name)
		case err != nil:
		case info.IsDir():
			err = c.copyFolder(root, name)
		case info.Mode().IsRegular():
			c.add(name, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyLink keeps a link to a folder without packages, which may be large, or to nothing.
func (c *copier) copyLink(name string) error {
	target, err := os.Readlink(name)
	if err != nil {
		return err
	}
	place, _ := c.placeOf(name)
	target = resolve(filepath.Dir(name), target)
	if copied, ok := c.placeOf(target); ok {
		target, err = filepath.Rel(filepath.Dir(place), copied)
	}
	c.tree[place] = save.Entry{Link: target}
	return err
}

var versionControl = []string{".git", ".hg", ".svn", ".bzr"}

// leavesOut reports whether a file or folder is no part of the module at root.
func (c *copier) leavesOut(root, name string) bool {
	base, atTop := filepath.Base(name), filepath.Dir(name) == root
	switch {
	case c.embedded[name]:
		return false
	case slices.Contains(versionControl, base), save.IsOutput(name), name == c.g.ModuleCache, name == c.g.BuildCache:
		return true
	case root == c.vendor:
		return false
	case atTop && slices.Contains([]string{"vendor", "go.work", "go.work.sum"}, base): // those in use are added later
		return true
	case c.mods[root] == nil && (atTop && base == "bin" || base == "testdata" || strings.HasSuffix(base, "_test.go")) && release.IsCheckout(root):
		return !c.needed[name] // the runtime's own tests and tools are most of its checkout
	case inTestdata(root, name):
		return false
	}
	_, err := os.Stat(filepath.Join(name, "go.mod"))
	return err == nil || isGoBinary(name)
}

func inTestdata(root, name string) bool {
	return slices.Contains(strings.Split(save.Relative(root, name), string(filepath.Separator)), "testdata")
}

// isGoBinary finds what an earlier build left, which is not of the rewritten code.
func isGoBinary(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 && filepath.Ext(name) != ".exe" {
		return false
	}
	_, err := buildinfo.ReadFile(name)
	return err == nil
}

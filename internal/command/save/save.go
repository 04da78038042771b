// Package save puts rewritten files where they are wanted: in a folder with an
// overlay, in a folder of their own, or in a diff. It leaves no folder half written.
package save

import (
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/commopt/commopt/internal/command/gocmd"
)

// Files maps the absolute names of source files to their new content.
type Files map[string][]byte

// Names returns the files' names in order.
func (files Files) Names() []string { return slices.Sorted(maps.Keys(files)) }

// Beside replaces the folder dir by one that holds the files and an overlay,
// whose name it returns. The overlay includes the user's own, and leaves out
// the files whose names lie in dir, which are simply written there.
func (files Files) Beside(g *gocmd.Go, dir string) (overlayFile string, err error) {
	const overlayName = "overlay.json"
	tree, overlay := Tree{".gitignore": {Content: []byte("*\n")}}, gocmd.Overlay{}
	maps.Copy(overlay, g.Overlay)
	for name, content := range files {
		if Within(dir, name) {
			tree[Relative(dir, name)] = Entry{Content: content}
			continue
		}
		place := placeOf(g.Dir, name)
		tree[place], overlay[name] = Entry{Content: content}, filepath.Join(dir, place)
	}
	tree[overlayName] = Entry{Content: overlay.JSON()}
	return filepath.Join(dir, overlayName), replaceFolder(dir, func(fresh string) error { return tree.write(context.Background(), fresh) })
}

// placeOf mirrors the tree below root. Other files go under their full path, in
// a folder whose name no package can have.
func placeOf(root, name string) string {
	if Within(root, name) {
		return Relative(root, name)
	}
	return filepath.Join("_outside", name[len(filepath.VolumeName(name)):])
}

// Relative shortens the name of a file that lies below dir.
func Relative(dir, name string) string {
	if rel, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return name
}

// Within reports whether an absolute name is dir or lies below it.
func Within(dir, name string) bool { return !filepath.IsAbs(Relative(dir, name)) }

// Diff writes a unified diff from the sources to the files.
func (files Files) Diff(g *gocmd.Go, out io.Writer) error {
	for _, name := range files.Names() {
		source, err := g.Overlay.ReadFile(name)
		if err != nil {
			return err
		}
		short := filepath.ToSlash(Relative(g.Dir, name))
		if _, err := out.Write(diff.Diff(short+".orig", source, short, files[name])); err != nil {
			return err
		}
	}
	return nil
}

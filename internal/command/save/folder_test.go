package save

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func treeOf(files ...string) Tree {
	t := Tree{}
	for _, file := range files {
		name, text, _ := strings.Cut(file, "=")
		t[filepath.FromSlash(name)] = Entry{Content: []byte(text)}
	}
	return t
}

// wantFiles checks all that lies below the current folder, but for the manifest.
func wantFiles(t *testing.T, files ...string) {
	t.Helper()
	got := Tree{}
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != manifest {
			var text []byte
			text, err = os.ReadFile(name)
			got[name] = Entry{Content: text}
		}
		return err
	})
	if err != nil || !maps.EqualFunc(got, treeOf(files...), func(a, b Entry) bool { return string(a.Content) == string(b.Content) }) {
		t.Errorf("got %s (%v), want %s", got, err, files)
	}
}

func TestSaveReplacesItsOwnFilesOnly(t *testing.T) {
	t.Chdir(t.TempDir())
	ctx := t.Context()
	err := errors.Join(treeOf("a.go=1", "old/b.go=1").Save(ctx, "out"), treeOf("old/result=mine").write(ctx, "out"), treeOf("a.go=2").Save(ctx, "out"))
	if err != nil {
		t.Fatal(err)
	}
	wantFiles(t, "out/a.go=2", "out/old/result=mine")
}

func TestSaveThatFailsChangesNothing(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, c := range map[string]struct {
		ctx        context.Context
		dir, added string
		tree       Tree
	}{
		"is not empty":      {t.Context(), "mine", "mine/notes=1", treeOf("a.go=2")},
		"mine":              {t.Context(), "mine", "mine=1", treeOf("a.go=2")},
		"would be replaced": {t.Context(), "out", "out/notes=1", treeOf("a.go=2", "notes=2")},
		"would be built":    {t.Context(), "out", "out/b.go=1", treeOf("a.go=2")},
		"absent":            {t.Context(), "out", "out/notes=1", Tree{"a.go": {Source: "absent"}}},
		"notes":             {t.Context(), "out", "out/notes=1", treeOf("notes/a.go=2")},
		"context canceled":  {cancelled, "out", "out/notes=1", treeOf("a.go=2")},
	} {
		t.Chdir(t.TempDir())
		if err := errors.Join(treeOf("a.go=1").Save(t.Context(), "out"), treeOf(c.added).write(t.Context(), ".")); err != nil {
			t.Fatal(err)
		}
		if err := c.tree.Save(c.ctx, c.dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		wantFiles(t, "out/a.go=1", c.added)
	}
}

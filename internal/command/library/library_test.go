package library

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/save"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

var sample = contents{"go.mod": []byte("module m\n"), filepath.Join("p", "p.go"): []byte("package p\n")}

func TestBuildsAtOnceMendACopy(t *testing.T) {
	s := store(t.TempDir())
	// This is what a build leaves when it is killed.
	if err := scratch.Write(filepath.Join(string(s), "m"), map[string][]byte{"go.mod": []byte("mod")}); err != nil {
		t.Fatal(err)
	}
	var builds errgroup.Group
	for range 8 {
		builds.Go(func() error {
			root, err := s.keep("m", sample, time.Now())
			for name, want := range sample {
				if got, _ := os.ReadFile(filepath.Join(root, name)); string(got) != string(want) {
					t.Errorf("%s holds %q, want %q", name, got, want)
				}
			}
			return err
		})
	}
	if err := builds.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestUnusedCopiesGo(t *testing.T) {
	s, start := store(t.TempDir()), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for day, name := range []string{"unused", "used", "", "", "used", "", "", "", "new"} {
		if name == "" {
			continue
		}
		if _, err := s.keep(name, sample, start.AddDate(0, 0, day)); err != nil {
			t.Fatal(err)
		}
	}
	left, _ := filepath.Glob(filepath.Join(string(s), "*", "go.mod"))
	if want := []string{filepath.Join(string(s), "new", "go.mod"), filepath.Join(string(s), "used", "go.mod")}; !slices.Equal(left, want) {
		t.Errorf("got %q, want %q", left, want)
	}
}

// A script would have to compile the standard library again for this flag.
func TestTrimpathHidesOtherFolders(t *testing.T) {
	dir := t.TempDir()
	if err := scratch.Write(dir, map[string][]byte{
		"go.mod": []byte("module user\n"), "cache/m.mod": []byte("module example.com/m\n"),
		"cache/m/block.go": []byte("package m\n"), "cache/m/plain.go": []byte("package m\n"),
	}); err != nil {
		t.Fatal(err)
	}
	g, err := gocmd.New(t.Context(), dir, []gocmd.Flag{{Name: "trimpath", Value: "true"}})
	if err != nil {
		t.Fatal(err)
	}
	g.ModuleCache = filepath.Join(dir, "cache")
	m := &packages.Module{Path: "example.com/m", Version: "v1.0.0", Dir: filepath.Join(g.ModuleCache, "m"), GoMod: filepath.Join(g.ModuleCache, "m.mod")}
	block, plain := filepath.Join(m.Dir, "block.go"), filepath.Join(m.Dir, "plain.go")
	main, helper := filepath.Join(dir, "app", "main.go"), filepath.Join(dir, "lib", "lib.go")
	rewritten := save.Files{
		block: []byte("//line " + block + ":1\n"), main: []byte("//line " + block + ":2\n"),
		filepath.Join(dir, "app", "more.go"): []byte("//line " + helper + "[lib.F@main.go:7]/../lib.go:3\n"),
	}
	planned := []*packages.Package{
		{PkgPath: m.Path, Dir: m.Dir, Module: m, GoFiles: []string{block, plain}},
		{PkgPath: "user/lib", Dir: filepath.Dir(helper), Module: &packages.Module{Path: "user", Main: true}},
	}
	g.Version = "go1.26.8"
	files, err := Private(g, planned, rewritten, filepath.Join(dir, "out"))
	if err != nil {
		t.Fatal(err)
	}
	var directives []string
	for _, text := range files {
		if line, _, _ := strings.Cut(string(text), "\n"); strings.HasPrefix(line, "//line ") {
			directives = append(directives, strings.TrimPrefix(line, "//line example.com/m@v1.0.0/"))
		}
	}
	if slices.Sort(directives); !slices.Equal(directives, []string{"//line user/lib/lib.go[lib.F@main.go:7]/../lib.go:3", "block.go:1", "block.go:2", "plain.go:1:1"}) {
		t.Errorf("got the directives %q", directives)
	}
}

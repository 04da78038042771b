package optimize

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/load"
	"github.com/commopt/commopt/internal/command/release"
	"github.com/commopt/commopt/internal/command/save"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

// A rig lists a real module, and counts the builds that get past the cache.
type rig struct {
	*testing.T
	cache    string
	verb     string
	args     gocmd.Args
	disable  plan.Optimizations
	during   func(*outcome) error // while one is prepared
	prepared int
	last     outcome
}

const rigModule = "module m\n\ngo 1.26\n\nrequire (\n\texample.com/dep v1.0.0\n\tgithub.com/commopt/commopt v0.0.0\n)\n\n" +
	"replace example.com/dep => ./dep\n\nreplace github.com/commopt/commopt => ./commopt\n"

func newRig(t *testing.T) *rig {
	t.Setenv("GOFLAGS", "-buildvcs=false")
	t.Setenv("GOPROXY", "off")
	r := &rig{T: t, cache: t.TempDir(), verb: "build", args: gocmd.Args{Dir: t.TempDir(), Packages: []string{"."}}}
	for name, text := range map[string]string{
		"go.mod":                       rigModule,
		"m.go":                         "package m\n\nimport _ \"m/helper\"\nimport _ \"example.com/dep\"\nimport _ \"" + load.Runtime + "comm\"\n\nconst C = 1\n",
		"tagged.go":                    "//go:build extra\n\npackage m\n",
		"m_test.go":                    "package m\n\nconst T = 1\n",
		"helper/helper.go":             "package helper\n\nconst C = 1\n",
		"dep/go.mod":                   "module example.com/dep\n\ngo 1.26\n",
		"dep/dep.go":                   "package dep\n\nconst C = 1\n",
		"commopt/go.mod":               "module github.com/commopt/commopt\n\ngo 1.26\n",
		"commopt/runtime/comm/comm.go": "package comm\n\nconst C = 1\n",
	} {
		r.write(name, text)
	}
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.args.Dir, name) }

func (r *rig) write(name, text string) {
	r.must(scratch.Write(r.args.Dir, map[string][]byte{name: []byte(text)}))
}

// edit keeps the file's time, and if it can its size, so that only the content tells.
func (r *rig) edit(name, from, to string) {
	text, err := os.ReadFile(r.path(name))
	info, statErr := os.Stat(r.path(name))
	r.must(errors.Join(err, statErr))
	r.write(name, strings.Replace(string(text), from, to, 1))
	r.must(os.Chtimes(r.path(name), time.Time{}, info.ModTime()))
}

func (r *rig) flag(name, value string) {
	r.args.Flags = append(r.args.Flags, gocmd.Flag{Name: name, Value: value})
}

// misses builds, and reports whether that had to prepare.
func (r *rig) misses() bool {
	r.Helper()
	b, err := newBuild(r.Context(), r.verb, r.args, r.disable, io.Discard)
	r.must(err)
	b.g.BuildCache = r.cache
	listing, err := b.list(r.Context())
	r.must(err)
	before := r.prepared
	got, err := b.recall(r.Context(), listing, func(context.Context, *load.Listing) (outcome, error) {
		r.prepared++
		text := fmt.Sprint(r.prepared)
		r.last = outcome{Files: save.Files{"m.go": []byte(text)}, Warnings: "warning " + text, Refusal: gocmd.Diagnostics("refusal " + text)}
		if r.during == nil {
			return r.last, nil
		}
		err := r.during(&r.last)
		return r.last, err
	})
	if err == nil && !reflect.DeepEqual(got, r.last) {
		r.Errorf("got the outcome %+v, want %+v", got, r.last)
	}
	return r.prepared > before
}

type change struct {
	name string
	make func()
}

// missesOnceAfter makes changes on top of each other.
func (r *rig) missesOnceAfter(changes []change) {
	for _, c := range changes {
		if c.make(); !r.misses() {
			r.Errorf("%s: the cache gave a stale outcome", c.name)
		}
	}
	if r.misses() {
		r.Error("the last outcome was not kept")
	}
}

func TestEveryInputIsInTheKey(t *testing.T) {
	r, identity := newRig(t), release.Identity
	defer func() { release.Identity = identity }()
	r.missesOnceAfter([]change{
		{"the first build", func() {}},
		{"a named package", func() { r.edit("m.go", "1", "2") }},
		{"a comment", func() { r.edit("m.go", "2", "2 //commopt:ignore stdin why") }},
		{"a dependency", func() { r.edit("helper/helper.go", "1", "2") }},
		{"a replaced module", func() { r.edit("dep/dep.go", "1", "2") }},
		{"the runtime, which is out of view", func() { r.edit("commopt/runtime/comm/comm.go", "1", "2") }},
		{"a new file", func() { r.write("new.go", "package m\n") }},
		{"a renamed file", func() { r.must(os.Rename(r.path("new.go"), r.path("next.go"))) }},
		{"a removed file", func() { r.must(os.Remove(r.path("helper/helper.go"))); r.write("helper/h.go", "package helper\n") }},
		{"a module's language", func() { r.edit("dep/go.mod", "1.26", "1.21") }},
		{"the patterns", func() { r.args.Packages = []string{"./..."} }},
		{"-tags", func() { r.flag("tags", "extra") }},
		{"-gcflags", func() { r.flag("gcflags", "-lang=go1.22") }},
		{"-disable", func() { r.must(r.disable.Set("hoist")) }},
		{"-overlay", func() {
			r.write("other.txt", "package helper\n\nconst C = 1\n")
			r.write("overlay.json", `{"Replace": {"helper/h.go": "other.txt"}}`)
			r.flag("overlay", "overlay.json")
		}},
		{"an overlaid text", func() { r.edit("other.txt", "1", "2") }},
		{"-cover", func() { r.flag("cover", "true") }},
		{"GOFLAGS", func() { t.Setenv("GOFLAGS", "-buildvcs=false -trimpath") }},
		{"GOEXPERIMENT", func() { t.Setenv("GOEXPERIMENT", "nosimd,fieldtrack") }},
		{"GODEBUG", func() { t.Setenv("GODEBUG", "gotypesalias=1") }},
		{"GOOS", func() { t.Setenv("GOOS", "freebsd") }},
		{"GOARCH", func() { t.Setenv("GOARCH", "386") }},
		{"the tool", func() { release.Identity = func() (string, error) { return "another", nil } }},
		{"vendoring", func() { r.must(gocmd.Command(t.Context(), r.args.Dir, "mod", "vendor").Run()) }},
		{"a vendored file", func() { r.edit("vendor/example.com/dep/dep.go", "2", "3") }},
		{"a workspace", func() { r.write("go.work", "go 1.26\n\nuse .\n") }},
		{"a module of the workspace", func() { r.edit("go.work", "use .", "use .\nuse ./dep") }},
		{"tests", func() { r.verb = "test" }},
		{"a test", func() { r.edit("m_test.go", "1", "2") }},
	})
}

func TestHeadersAreInTheKey(t *testing.T) {
	if out, _ := gocmd.Command(t.Context(), "", "env", "CGO_ENABLED").Output(); os.Getenv("COMMOPT_TEST_LONG") == "" || string(out) != "1\n" {
		t.Skip("needs COMMOPT_TEST_LONG and cgo")
	}
	r := newRig(t)
	r.missesOnceAfter([]change{
		{"cgo", func() {
			r.write("commopt/runtime/comm/c.h", "#define N 1\n")
			r.write("commopt/runtime/comm/c.go", "package comm\n\n// #include \"c.h\"\nimport \"C\"\n\nconst N = C.N\n")
			r.edit("commopt/runtime/comm/comm.go", "const C", "const D")
		}},
		{"a header", func() { r.write("commopt/runtime/comm/c.h", "#define N 2\n") }},
	})
}

func TestOtherChangesKeepTheOutcome(t *testing.T) {
	r := newRig(t)
	r.misses()
	for _, c := range []change{
		{"nothing", func() {}},
		{"a file's time", func() { r.must(os.Chtimes(r.path("m.go"), time.Time{}, time.Now().Add(-time.Hour))) }},
		{"files out of the build", func() { r.edit("m_test.go", "1", "2"); r.write("unused/u.go", "package unused\n") }},
		{"flags for the link", func() { r.flag("o", "out"); r.flag("ldflags", "-s") }},
	} {
		if c.make(); r.misses() {
			t.Errorf("%s: the build was prepared again", c.name)
		}
	}
	for _, f := range []gocmd.Flag{{Name: "a", Value: "true"}, {Name: "toolexec", Value: "env"}} {
		r.args.Flags = []gocmd.Flag{f}
		if r.misses(); !r.misses() {
			t.Errorf("%v took the outcome from the cache", f)
		}
	}
}

func TestDoubtfulOutcomesAreNotKept(t *testing.T) {
	r := newRig(t)
	for name, during := range map[string]func(*outcome) error{
		"an error":          func(*outcome) error { return context.Canceled },
		"unfinished checks": func(o *outcome) error { o.unchecked = true; return nil },
		"an edit":           func(*outcome) error { r.edit("m.go", "1", "2"); return nil },
		"an edit that is undone": func(*outcome) error {
			return os.Chtimes(r.path("m.go"), time.Time{}, time.Now().Add(time.Hour))
		},
	} {
		r.cache, r.during = t.TempDir(), during
		r.misses()
		r.edit("m.go", "2", "1")
		if r.during = nil; !r.misses() {
			t.Errorf("the outcome was kept after %s", name)
		}
	}
}

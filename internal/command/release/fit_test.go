package release

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/go/packages"
)

func TestFits(t *testing.T) {
	const (
		par = "package par\ntype Array[T any] struct{}\nfunc (a *Array[T]) Get() {}\n"
		rt  = "package rt\nconst Private = 1\nfunc Push() {}\n"
	)
	source := func(par, rt string) fstest.MapFS {
		return fstest.MapFS{"runtime/par/a.go": {Data: []byte(par)}, "runtime/rt/a.go": {Data: []byte(rt)}}
	}
	for _, c := range []struct{ par, rt, want string }{
		{par, rt, ""},
		{par + "func helper() { type Local int }\ntype hidden int\nfunc (hidden) Len() {}", rt, ""},
		{par, strings.ReplaceAll(rt, "\n", "\r\n"), ""},
		{par, rt + "func Pull() {}", "copies of runtime/rt differ"},
		{par + "func (", rt, ""},
		{par + "func (a Array[T]) Swap() {}", rt, "does not know par.Array.Swap.\nInstall the runtime's tool: go install " + Module + "/cmd/commopt@v1.1.0"},
		{par, strings.Replace(rt, "1", "2", 1), "needs the tool's.\nTake the tool's runtime: commopt init -runtime v1.2.0"},
		{"package par", "package rt", "it lacks par.Array, par.Array.Get."},
		{par + "const A, B, C, D = 1, 2, 3, 4", rt, "par.A, par.B, par.C and 1 more"},
	} {
		root := t.TempDir()
		if err := os.CopyFS(root, source(c.par, c.rt)); err != nil {
			t.Fatal(err)
		}
		err := RuntimeAt(filepath.Join(root, language), &packages.Module{Version: "v1.1.0"}).fits(Origin{Version: "v1.2.0"}, source(par, rt))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("for\n%s\n%s\ngot %v\nwant %s", c.par, c.rt, err, c.want)
		}
	}
}

package survey

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

const costly = `-- p.go --
package p

import "github.com/commopt/commopt/runtime/par"

func f(u *par.Array[float64], parent *par.Array[int]) {
	par.For(u.Domain(), func(i int) { u.Set(i, 2*u.Get(i)) })
	par.For(parent.Domain(), func(i int) {
		for parent.Get(i) != i {
			i = parent.Get(i)
		}
	})
}

func g(a *par.Array2[int]) {
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) { a.Set(i, j, a.Get(i-1, j)) })
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) { a.Set(i, j, a.Get(i*j%7, i)) })
}
`

func TestHintsSayWhatABlockCosts(t *testing.T) {
	p := irtest.Load(t, txtar.Parse([]byte(costly)))
	r := &report{Report{Sources: map[string][]byte{}}, p.ReadFile}
	h := hinter{newLocator(r, p.Packages), ".", func(string) bool { return true }}
	for _, b := range p.Plan(t, analyzer.Options{}).Packages[0].Blocks {
		h.block(b)
	}
	for label, detail := range map[string]string{
		"runs in vectors": "simd: ", "worklist: Get of parent": "change ",
		"compiled: wavefront a": "Wavefront2 block in g", "batched: one rank at a time, since": "cannot order this Get of a",
	} {
		if !slices.ContainsFunc(r.Hints, func(h Hint) bool { return strings.HasPrefix(h.Label, label) && strings.Contains(h.Detail, detail) }) {
			t.Errorf("no hint %q with %q among %+v", label, detail, r.Hints)
		}
	}
}

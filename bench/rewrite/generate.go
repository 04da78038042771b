package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/commopt/commopt/internal/testtools/scratch"
)

// A unit has a block of each common kind, and a helper. Its @ becomes a number.
const (
	blocksPerUnit = 5
	helper        = `
type grid@ struct {
	u *par.Array2[float64]
	n int
}

func (g *grid@) at(i, j int) float64 { return g.u.Get((i+g.n)%g.n, (j+g.n)%g.n) }
`
	signature = `
func Step@(w *par.World, u *par.Array2[float64], x, y *par.Array[float64], rows *par.Lists[int], n int) (total float64) {`
	unit = `
	g@ := &grid@{u, n}
	par.For2(u.Domain(), func(i, j int) {
		u.Set(i, j, (g@.at(i-1, j)+g@.at(i+1, j)+g@.at(i, j-1)+g@.at(i, j+1))/4)
	})
	par.For(x.Domain(), func(i int) {
		sum := 0.0
		for _, j := range rows.Row(i) {
			sum += x.Get(j)
		}
		y.Set(i, sum)
	})
	par.For(x.Domain(), func(i int) {
		x.Set(i, y.Get(i)+@)
		w.Sync()
		y.Set(i, x.Get(i*i%n))
	})
	par.For(x.Domain(), func(i int) { par.Add(y.At(int(x.Get(i))%n), 1) })
	dot@ := par.NewSum[float64](w)
	par.For(x.Domain(), func(i int) { dot@.Put(x.Get(i) * y.Get(i)) })
	total += dot@.Take()
`
)

// A shape says how a package's units are laid out.
type shape struct {
	name                 string
	perFile, perFunction int
}

const all = 1 << 30

var shapes = []shape{{"files", 10, 1}, {"file", all, 1}, {"function", all, all}}

// generate writes a module whose files no cache has seen.
func (s shape) generate(dir string, blocks int) error {
	numbered := func(text string, i int) string { return strings.ReplaceAll(text, "@", strconv.Itoa(i)) }
	files, units := map[string][]byte{}, blocks/blocksPerUnit
	for first := 0; first < units; first += s.perFunction {
		name := fmt.Sprintf("part%d.go", first/s.perFile)
		if files[name] == nil {
			files[name] = fmt.Appendf(nil, "// Written at %v.\n\npackage many\n\nimport %q\n", time.Now(), scratch.Commopt+"/runtime/par")
		}
		var helpers, body strings.Builder
		for i := first; i < min(first+s.perFunction, units); i++ {
			helpers.WriteString(numbered(helper, i))
			body.WriteString(numbered(unit, i))
		}
		files[name] = fmt.Appendf(files[name], "%s%s%s\treturn total\n}\n", &helpers, numbered(signature, first), &body)
	}
	return errors.Join(os.RemoveAll(dir), scratch.Write(dir, files), scratch.Module(dir, "many"))
}

package backend_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

const sized = `package p

import "github.com/commopt/commopt/runtime/par"

type params struct{ n int32 }

func (p params) size() int { return int(p.n) }

type model struct {
	params
	half  int
	dims  [2]int
	table []float64
}

func wrap(i, n int) int { return (i%n + n) % n }

func f(d par.Domain, u, v *par.Array[int], m *model) {
	par.For(d, func(i int) { BODY })
}
`

// However a stencil gets at its length, the fast copy of its loop neither computes an index nor makes a test.
func TestEverySpellingOfALength(t *testing.T) {
	for _, length := range []string{"int(m.n)", "2*m.half", "m.dims[1]", "len(m.table)", "m.size()", "min(m.half, m.dims[0])"} {
		for _, body := range []string{
			"n := %s; v.Set(i, u.Get((i+1)%%n))",
			"v.Set(i, u.Get(wrap(i-1, %s)))",
			"if i+1 < %s { v.Set(i, u.Get(i+1)) }",
		} {
			body = fmt.Sprintf(body, length)
			archive := &txtar.Archive{Files: []txtar.File{{Name: "p.go", Data: []byte(strings.Replace(sized, "BODY", body, 1))}}}
			var fast []*loop.Stmt
			irtest.Load(t, archive).Plan(t, analyzer.Options{AfterPass: func(pass string, f *loop.Func) {
				loop.Each(f.Body, func(s *loop.Stmt) {
					if pass == "prune" && s.Kind == loop.Threads && !s.Checked {
						fast = loop.Clone(s.Body...)
					}
				})
			}})
			if last := fast[len(fast)-1]; last.Kind != loop.Assign || !loop.Is[loop.Load](last.Rhs[0]) {
				t.Errorf("%s:\n%s", body, &loop.Func{Body: fast})
			}
		}
	}
}

package effects_test

import (
	"fmt"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/analyzer/internal/effects"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

const libraryCalls = `-- p.go --
package p

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/commopt/commopt/runtime/comm"
)

var n int

var _ = []any{fmt.Sprint, os.Getenv, strings.Count, time.After, comm.Max[int]}

func f() {
	%s
}
`

// What the table says of a call decides whether ranks may disagree on a number that comes from it.
func TestNumbersFromLibraries(t *testing.T) {
	for _, test := range []struct {
		body             string
		varies, doubtful bool
	}{
		{`n = time.Now().Second()`, true, true},
		{`n = (<-time.After(time.Second)).Second()`, true, true},
		{`select { case <-time.After(time.Second): n = 1; default: }; print()`, true, true},
		{`n = (<-time.NewTicker(time.Second).C).Second()`, true, true},
		{`n = len(os.Getenv("N"))`, false, true},
		{`var b strings.Builder; b.WriteString(os.Getenv("N")); n = b.Len()`, false, true},
		{`var b strings.Builder; fmt.Fprint(&b, os.Getenv("N")); n = b.Len()`, false, true},
		{`var b strings.Builder; b.WriteString(os.Args[1]); n = b.Len()`, false, false},
		{`n = strings.Count(os.Args[1], ",")`, false, false},
		{`n = comm.Max(len(os.Args), 2)`, false, false},
	} {
		p := irtest.Load(t, txtar.Parse(fmt.Appendf(nil, libraryCalls, test.body)))
		pkg := p.Packages[0]
		o := effects.Build(view.New(p.Fset, []*view.Package{{Types: pkg.Types, Info: pkg.TypesInfo, Syntax: pkg.Syntax}}, p.ReadFile))
		n := pkg.Types.Scope().Lookup("n")
		if varies, doubtful := o.Varies(n), o.Doubtful(n); varies != test.varies || doubtful != test.doubtful {
			t.Errorf("%s: varies is %t and doubtful %t, want %t and %t", test.body, varies, doubtful, test.varies, test.doubtful)
		}
	}
}

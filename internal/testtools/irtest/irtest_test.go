package irtest_test

import (
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

const twoPackages = `disable: push
-- p.go --
package p

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"example.com/p/lib"
	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

var _ comm.Comm

func f(u, v *par.Array[float64]) {
	fmt.Println(time.Now(), rand.Int(), slices.Max(os.Args))
	par.For(u.Domain(), func(i int) { v.Set(i, math.Sqrt(lib.Left(u, i))) })
}
-- lib/lib.go --
package lib

import "github.com/commopt/commopt/runtime/par"

func Left(u *par.Array[float64], i int) float64 { return u.Get(i - 1) }
`

func TestPlansWithoutTheGoCommand(t *testing.T) {
	t.Setenv("PATH", "")
	planned := irtest.Load(t, txtar.Parse([]byte(twoPackages))).Plan(t, analyzer.Options{})
	b := planned.Packages[0].Blocks[0]
	if b.Mode != plan.Compiled {
		t.Fatalf("the block stays batched: %s", b.Reason)
	}
	if arc := b.Arcs[len(b.Arcs)-1]; arc.Array != "u" || arc.Strategy != plan.Schedule {
		t.Errorf("with pushing off, the last arc is %+v, want a schedule for u", arc)
	}
}

// Package kernels turns a seed into a small program whose accesses all have closed
// forms, and into its twin: the same arithmetic in plain Go, as loops over flat slices.
// It builds many of them together, compares their bits, and times them.
//
// The kernels are what a scientist might write. Nothing here knows what the optimizer
// does well, and no kernel may be changed or left out because it is slow.
package kernels

import (
	"fmt"
	"go/format"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/testtools/dice"
	"github.com/commopt/commopt/internal/testtools/kernels/kit"
)

// A Kernel is a function of one block in a time loop, with its twin.
type Kernel struct {
	Seed     uint64
	Features []string // sorted

	source, twin string
	exactTwin    string // if there is a sum of floats: the twin again, with an exact one
	dims         int
	thin         int // the axis of constant length, or -1
	work         int // about how many elements a step visits for each one of the array
}

// Generate returns the kernel for a seed.
func Generate(seed uint64) Kernel {
	// No random choice depends on the form, so one seed writes the same kernel in each.
	g := write(seed, parallel)
	k := Kernel{Seed: seed, source: g.function(), twin: write(seed, plain).function(), dims: g.dims, thin: g.thin, work: g.work}
	if slices.Contains(g.features, floatSum) {
		k.exactTwin = write(seed, exact).function()
	}
	k.Features = slices.Compact(slices.Sorted(slices.Values(g.features)))
	return k
}

// Source returns the kernel and its twin, formatted.
func (k Kernel) Source() string { return formatted(k.source + "\n" + k.twin) }

func formatted(source string) string {
	if tidy, err := format.Source([]byte(source)); err == nil {
		return string(tidy)
	}
	return source // the compiler will say what is wrong
}

// Size returns extents with which a step visits about so many elements. They are odd, and differ.
func (k Kernel) Size(visits int) kit.Size {
	long, elements := k.dims, visits/k.work
	if k.thin >= 0 {
		long, elements = long-1, elements/thinExtent
	}
	side := max(int(math.Pow(float64(elements), 1/float64(long)))|1, leastExtent)
	return kit.Size{side, side + 2, side + 4}
}

// SmallSizes returns extents for comparing bits: some that leave ranks with little or
// nothing, and some whose last axis fills several vectors and leaves a rest.
func (k Kernel) SmallSizes() []kit.Size {
	r := rand.New(rand.NewPCG(k.Seed, 1))
	tiny := kit.Size{leastExtent + r.IntN(3), leastExtent + r.IntN(3), leastExtent + r.IntN(3)}
	long := kit.Size{9 + r.IntN(12), 8 + r.IntN(6), leastExtent}
	last := k.dims - 1
	if last == k.thin {
		last--
	}
	long[last] = 67 + r.IntN(70)
	return []kit.Size{tiny, long}
}

const (
	leastExtent = 7 // of an axis that is not thin: twice the greatest radius, and one
	thinExtent  = 3
)

// A form is one way to write a kernel down.
type form int

const (
	parallel form = iota // with par
	plain                // with loops and slices
	exact                // likewise, but floats are summed exactly
)

// A generator writes one kernel in one form.
type generator struct {
	dice.Dice
	seed uint64
	form form

	dims, thin, work int
	number           string   // the type that the kernel computes in
	layouts          []string // by axis
	features         []string

	names   map[string]int    // how often each stem has been used
	domains map[string]string // by the expression that makes them

	// The function's lines: before the time loop, in it, and after it.
	setup, body, results []string
}

func write(seed uint64, f form) *generator {
	g := &generator{Dice: dice.New(seed, 0x9e3779b97f4a7c15), seed: seed, form: f,
		thin: -1, work: 1, names: map[string]int{}, domains: map[string]string{}}
	g.number = g.Word("float64", "float64", "float64", "float64", "float64", "float64", "float32", "float32", "int", "int32", "complex128")
	g.feature(g.number)
	g.oneOf(
		option{70, g.grid},
		option{12, g.lines},
		option{4, g.tiles},
		option{4, g.product},
		option{4, g.elimination},
		option{3, g.colours},
		option{3, g.wavefront},
	)
	return g
}

func (g *generator) function() string {
	head := [...]string{
		parallel: "func Kernel%d(w *par.World, t *kit.Trial) {",
		plain:    "func Twin%d(t *kit.Trial) {",
		exact:    "func ExactTwin%d(t *kit.Trial) {",
	}[g.form]
	loop := "for range kit.Steps {"
	if slices.ContainsFunc(g.body, func(line string) bool { return strings.Contains(line, "step") }) {
		loop = "for step := range kit.Steps {"
	}
	return strings.Join(slices.Concat([]string{fmt.Sprintf(head, g.seed)}, g.setup,
		[]string{loop, "t.Start()"}, g.body, []string{"t.Stop()", "}"}, g.results, []string{"}\n"}), "\n")
}

func (g *generator) feature(names ...string) { g.features = append(g.features, names...) }

// name returns an identifier that is not yet in use.
func (g *generator) name(stem string) string {
	if g.names[stem]++; g.names[stem] > 1 {
		return fmt.Sprint(stem, g.names[stem])
	}
	return stem
}

func (g *generator) declare(format string, args ...any) {
	g.setup = append(g.setup, fmt.Sprintf(format, args...))
}

func (g *generator) line(format string, args ...any) {
	g.body = append(g.body, fmt.Sprintf(format, args...))
}

// either returns the text for the form being written.
func (g *generator) either(withPar, without string) string {
	if g.form == parallel {
		return withPar
	}
	return without
}

type option dice.Option

func (g *generator) oneOf(options ...option) { dice.OneOf(g.Dice, options) }

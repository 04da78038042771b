// Package trace runs a package's functions on abstract values, and notes where
// they break the rules of par. The checks of par put those faults into words.
//
// Every function that leads to par is run once with unknown arguments. A call is followed into its
// callee with the values at hand, in this package or through a sketch of another,
// so helpers, methods and closures need no rules of their own. Both arms of a
// branch are run and joined, and a loop is run twice.
//
// A value is marked only with what is evident: that it differs between ranks or
// between threads, where it points, which function it is. What the trace cannot
// follow is unknown, and nothing unknown is ever a fault.
package trace

import (
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/finding"
	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// Analyzer reports nothing. Its result is the package's [Faults].
var Analyzer = &analysis.Analyzer{
	Name:       "partrace",
	Doc:        "follow the functions of a par program",
	Requires:   []*analysis.Analyzer{sketch.Analyzer},
	ResultType: reflect.TypeFor[Faults](),
	Run:        run,
}

// Limits. Beyond them code is not followed, which can only hide a fault.
const (
	stepsPerRoot    = 400_000
	stepsPerPackage = 2_000_000 // after which a root gets stepsAtLeast
	stepsAtLeast    = 5_000
	stepsPerPlain   = 10_000 // a function that took more, and does not lead to par, is followed no more
	maxCallDepth    = 32
	maxLoopDepth    = 5 // deeper loops are run once
	maxValueDepth   = 4 // of the parts and pointers that are searched in a value
)

// A tracer holds what outlasts one root.
type tracer struct {
	program  *sketch.Program
	faults   []Fault
	reachPar map[*sketch.Func]bool
	entered  map[*sketch.Func]bool
	plain    map[*sketch.Func]bool
	literals []*sketch.Func // the package's own, as they are met
	spent    int
}

// A machine runs one root.
type machine struct {
	*tracer
	path
	applied *change // the memory that the cells now hold
	clock   int     // orders the making of cells, symbols and guards
	fuel    int

	frame   *frame
	context *context
	guards  *guard
	exits   []*exit // taken, to scopes that are still open

	loops     int
	loopBegan int // when the innermost did

	globals map[string]*cell
	exposed []*cell // what a lost pointer may point to
	forks   []*fork
	seeded  bool // math/rand.Seed was called
	marked  bool // there is partial data

	combined map[any]bool // partial data, by its identity, that ranks may put together

	profiles []Fault // that count if the program has several ranks
	launched bool    // it has
	moved    bool    // to another folder, which may be a rank's own
}

func run(pass *analysis.Pass) (result any, err error) {
	defer finding.Recover(&err)
	program := pass.ResultOf[sketch.Analyzer].(*sketch.Program)
	if program == nil {
		return Faults(nil), nil
	}
	t := &tracer{program: program, entered: map[*sketch.Func]bool{}, plain: map[*sketch.Func]bool{}}
	t.reachPar = reachPar(program, append(slices.Clip(program.Funcs), program.Init))
	for _, f := range program.Funcs {
		t.root(f, pass.Pkg.Name() == "main" && f.Name == pass.Pkg.Path()+" main")
	}
	t.root(program.Init, false)
	for k := 0; k < len(t.literals); k++ {
		if f := t.literals[k]; !t.entered[f] {
			t.root(f, false)
		}
	}
	return distinct(withoutEchoes(t.faults)), nil
}

func (t *tracer) root(f *sketch.Func, isMain bool) {
	if !t.reachPar[f] {
		return
	}
	m := &machine{tracer: t, context: &context{}, globals: map[string]*cell{}, combined: map[any]bool{}}
	m.fuel = min(max(stepsPerPackage-t.spent, stepsAtLeast), stepsPerRoot)
	t.spent += m.fuel
	earlier := len(t.faults)
	if isMain {
		m.enter(&closure{code: t.program.Init}, nil, nil)
		for _, c := range m.globals {
			m.set(c, m.blur(c.value, maxValueDepth)) // an init function may have changed it
		}
	}
	m.enter(&closure{code: f}, nil, nil)
	if m.conclude(); isMain {
		m.concludeProfiles()
	}
	t.faults = append(t.faults[:earlier], slices.DeleteFunc(t.faults[earlier:], m.excused)...)
	t.spent -= m.fuel
}

// tick returns a time that is later than all before.
func (m *machine) tick() int {
	m.clock++
	return m.clock
}

// spend reports whether the current path goes on.
func (m *machine) spend() bool {
	if m.fuel--; m.fuel < 0 && !m.dead {
		m.lose()
	}
	return !m.dead
}

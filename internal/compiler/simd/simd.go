package simd

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/live"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/compiler/simd/flow"
)

// A Kernel is what the loops of one version of a block share.
type Kernel struct {
	Plan    *ir.Kernel
	Package string
	// Restate returns a helper as a function that ends in its only Return.
	Restate func(*ir.Meaning) *loop.Func
}

// Widen gives a Threads of a Loop its Vectors, and describes them. Or it changes nothing, and says why.
func (k *Kernel) Widen(l, threads *loop.Stmt, exec *loop.Expr) (description string, refusal *ir.Refusal) {
	c := &choices{Kernel: k, threads: threads, exec: exec}
	// A sweep of one colour reads the other's elements, which lie between those that it stores.
	ir.EachExpr(l.Plan.Body, func(e *ir.Expr) { c.overlaps = c.overlaps || e.Kind == ir.Touch && e.AsAccess().Colour != nil })
	return c.vectorize(l)
}

// WidenTrips is Widen for one thread's loop, whose trips are independent and are written as a Threads without a run.
func (k *Kernel) WidenTrips(trips *loop.Stmt) (description string, refusal *ir.Refusal) {
	return (&choices{Kernel: k, threads: trips, ofTrips: true}).vectorize(nil)
}

func (c *choices) vectorize(l *loop.Stmt) (description string, refusal *ir.Refusal) {
	c.bits, c.aliased, c.helpers = 32, make(map[*loop.Var]bool), make(map[*ir.Meaning]*loop.Func)
	c.varying, c.divergent = make(map[carried]bool), make(map[*loop.Stmt]bool)
	refusal = ir.Try(func() {
		c.prepare()
		var w *widener
		for w == nil {
			w = c.attempt()
		}
		description = w.install(l)
	})
	return description, refusal
}

// choices are what one attempt hands on to the next.
type choices struct {
	*Kernel
	threads *loop.Stmt
	exec    *loop.Expr
	ofTrips bool

	body         []*loop.Stmt       // without jumps
	guards       []*loop.Expr       // that a run has to meet
	pending      map[*loop.Var]bool // the values of effects that are put off
	overlaps     bool               // a vector loads across what has just been stored, and waits. Jammed ones wait once.
	storesShared bool               // to a Go slice or array, so that what is read from one may change
	aliased      map[*loop.Var]bool // the variables that a pointer may reach
	helpers      map[*ir.Meaning]*loop.Func

	bits      int  // of a lane
	unitStep  bool // an address needs the last index to move by one
	varying   map[carried]bool
	divergent map[*loop.Stmt]bool // the loops that lanes leave at different times
}

// again is the panic that ends an attempt after a choice has been changed.
type again struct{}

// A widener is one attempt.
type widener struct {
	*choices
	hoisted
	tiers      []*loop.Stmt // the loops over vectors, the most jammed first
	mostJammed int
	bails      bool

	tier
}

// A tier is one loop over vectors, while it is being written.
type tier struct {
	jam  int // vectors at a time
	exit *loop.Label
	out  *[]*loop.Stmt
	env  map[*loop.Var]*value
	pos  token.Position
	context

	effected bool // a thread may have had an effect
	risked   bool // a thread may have failed, or not have ended
	enters   bool // a statement may panic for the first lane's thread
	fragile  int  // counts the code that must not run under an empty mask
	carries  int  // the most vectors that a loop carries
	work     float64
}

// A context says which threads get to the code being written.
type context struct {
	mask     *value  // nil for all
	nested   bool    // in an arm or a loop
	branched bool    // in an arm of a steady if
	often    float64 // an estimate of how many times a thread gets here
}

func (c *choices) attempt() (w *widener) {
	defer func() {
		if r := recover(); r == (again{}) {
			w = nil
		} else if r != nil {
			panic(r)
		}
	}()
	earliest := beforeLoop
	if c.ofTrips { // the rest of the thread is not in view, and may write what is read here
		earliest = beforeRun
	}
	w = &widener{choices: c, hoisted: newHoisted(c.threads, earliest), mostJammed: 1}
	for _, holds := range c.guards {
		w.guard(holds)
	}
	w.write(1)
	if single := w.tier; single.carries > 0 || c.overlaps {
		w.mostJammed = jamFor(single.carries, live.Pruned(w.tiers))
		if w.mostJammed > 1 {
			w.write(w.mostJammed)
		}
		w.tier = single
	}
	return w
}

// write puts a loop that takes some vectors at a time ahead of the others.
func (w *widener) write(jam int) {
	s := &loop.Stmt{Kind: loop.For, Label: &loop.Label{Name: "vectors"}}
	w.tier = tier{jam: jam, exit: s.Label, out: &s.Body, env: make(map[*loop.Var]*value), context: context{often: 1}}
	w.list(w.body)
	if w.ofTrips && (w.enters || loop.AnyExpr(w.perRun, func(e *loop.Expr) bool { return e.Effects&ir.Panics != 0 })) {
		w.refuse("", "a trip may fail out of turn") // which a thread that recovers would see
	} else if w.enters {
		s.Body = slices.Insert(s.Body, 0, loop.Do(w.exec.Method("Enter", nil, w.run(), w.place())))
	}
	s.Rhs = []*loop.Expr{loop.Operation(w.place(), token.LEQ, loop.Operation(w.threads.Lhs[1], token.SUB, w.width()))}
	s.Post = []*loop.Stmt{loop.Assignment(w.place(), token.ADD_ASSIGN, w.width())}
	w.tiers = slices.Insert(w.tiers, 0, s)
}

func (w *widener) install(l *loop.Stmt) string {
	call := func(name string) []*loop.Stmt { return []*loop.Stmt{loop.Do(w.runtime(name).Call(nil))} }
	code := slices.Concat(call("StartVectors"), w.spread, w.tiers, call("EndVectors"))
	vectors := &loop.Stmt{Kind: loop.Vectors, Body: w.guarded(code)}
	all := live.Pruned(append(w.once, vectors))
	least := w.leastBits(w.tiers[len(w.tiers)-1].Body)
	flow.Tidy(vectors)

	enough := loop.Operation(w.threads.Lhs[1], token.GEQ, w.lanes())
	vectors.Rhs = []*loop.Expr{loop.Operation(w.runtime("Vectors").Call(loop.Bool, loop.Number(least)), token.LAND, enough)}
	if w.bails {
		vectors.Rhs = append(vectors.Rhs, w.runtime("Resume").Call(loop.Int, w.place(), w.threads.Lhs[1]))
	}
	w.threads.Else = []*loop.Stmt{vectors}
	if !w.ofTrips {
		l.Head = append(l.Head, all[:len(all)-1]...)
	}

	description := fmt.Sprintf("runs in vectors with lanes of %d bits", w.bits)
	if w.mostJammed > 1 {
		description += fmt.Sprintf(", %d vectors at a time", w.mostJammed)
	}
	return description
}

func (w *widener) refuse(advice, format string, args ...any) {
	ir.Refuse(w.pos, advice, format, args...)
}

func (w *widener) emit(s *loop.Stmt) { *w.out = append(*w.out, s.At(w.pos)) }

func (w *widener) place() *loop.Expr { return w.threads.Lhs[2] }

// run returns a pointer to the run.
func (w *widener) run() *loop.Expr {
	if w.threads.Swept {
		return w.threads.Lhs[0]
	}
	return w.threads.Lhs[0].Address()
}

func (k *Kernel) runtime(name string) *loop.Expr {
	return loop.New(loop.Runtime{Package: k.Plan.RT, Name: name}, loop.Handle)
}

// lanes returns how many threads a vector has.
func (w *widener) lanes() *loop.Expr {
	return loop.New(loop.Runtime{Package: w.Plan.RT, Name: fmt.Sprint("Lanes", w.bits)}, loop.Int)
}

// width returns how many threads the body takes at once.
func (w *widener) width() *loop.Expr { return times(loop.Number(w.jam), w.lanes()) }

// predeclared returns one of Go's own names.
func (w *widener) predeclared(name string) *loop.Expr {
	if w.Plan.Hidden[name] {
		w.refuse("rename what shadows it", "%s is shadowed at the block", name)
	}
	return loop.New(loop.Outer{Text: name}, loop.Handle)
}

// converted returns e as a basic type.
func (w *widener) converted(e *loop.Expr, kind types.BasicKind) *loop.Expr {
	t := types.Typ[kind]
	if types.Identical(e.Type, t) && !isUntyped(e) {
		return e
	}
	w.predeclared(t.Name())
	return loop.New(loop.Convert{To: t.Name()}, t, e)
}

func (k *Kernel) truth(holds bool) *loop.Expr {
	yes := loop.New(loop.Const{Text: k.Plan.True, Int: 1}, loop.Bool)
	if holds {
		return yes
	}
	return loop.New(loop.Const{Text: k.Plan.False}, loop.Bool)
}

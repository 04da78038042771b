// Package backend turns the plan's kernels into the loop IR, and runs the passes that
// make plain Go of it. The plan has settled what travels and when. What is decided here
// is how a rank's loops reach their elements, and changes no message.
//
// To add a loop optimization, write a file with its pass, and give that a line in [passes].
// The line makes it a name for -disable, and the pass's notes appear in explain.
package backend

import (
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/commopt/commopt/internal/compiler/finish"
	"github.com/commopt/commopt/internal/compiler/invariants"
	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/live"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/compiler/unroll"
)

type pass struct {
	name     string
	run      func(*kernel)
	optional bool
}

// passes run in this order, for the reasons given.
var passes = []pass{
	{"slices", callForMembers, false},     // completes what build has written
	{inPlace, offerLanes, true},           // from here on, a closed update finds its element as a read does
	{"unroll", unrollLoops, true},         // so that reads in constant loops get lanes
	{"interchange", interchange, false},   // while there is one copy of a loop
	{"sweep", sweep, false},               // gives closed reads their slices
	{"prune", prune, false},               // so that only what matters keeps a loop from vectors
	{"fold", foldRows, true},              // changes what the sweep has written
	{"join", joinRows, true},              // once it is clear whether an index is used
	{"simd", vectorize, true},             // needs the slices of the sweep
	{"posts", lowerPosts, false},          // after simd, which has to keep them in order
	{"dots", sumRows, true},               // takes some replies away from streams
	{"streams", stream, false},            //
	{"invariants", hoistInvariants, true}, // after simd, which reads the offsets
	{"trips", widenTrips, true},           // once an index is plainly an offset plus the counter
	{"trial", offerTrials, true},          // of either kind of vectors
	{"wrap", wrap, true},                  // only what is still computed in each thread
	{"bounds", dropBounds, true},          // after the passes that look into an index
	{"enter", enter, false},               // after the last pass that adds something that may fail
	{"patterns", describe, false},         // sweep may have added to them
	{"flatten", flatten, false},           // from here on, the IR is plain Go
	{"liveness", whole(live.Tidy), false}, // drops what the passes above left unused
	{bundles, bundlePushes, true},         // once nothing more comes between the pushes
	{Chains, putOff, false},               // once no pass adds a use of a variable, and none is in vain
	{"jumps", whole(finish.Label), false}, // dissolves scopes, so before names
	{"headers", whole(finish.FoldHeaders), false},
	{"names", name, false},
}

func whole(run func(*loop.Func)) func(*kernel) { return func(k *kernel) { run(k.Func) } }

func unrollLoops(k *kernel) {
	for _, n := range k.nests() {
		n.threads.Body = unroll.Loops(n.threads.Body, k.note)
	}
}

func hoistInvariants(k *kernel) {
	all := k.nests()
	for at, n := range all {
		var provide func(*loop.Expr)
		if at+1 < len(all) && all[at+1].threads.Checked {
			provide = func(condition *loop.Expr) { n.need(k.call("Provided", loop.Handle, condition)) }
		}
		if !n.threads.Checked && k.plan.Element == nil && n.loop.Plan.States == nil {
			invariants.Hoist(n.threads, provide, k.note)
		}
	}
}

func prune(k *kernel) { k.Body = live.Pruned(k.Body) }

func name(k *kernel) { finish.Name(k.Func, k.plan.Outside) }

// Optional returns the names of the passes that can be turned off.
func Optional() (names []string) {
	for _, p := range passes {
		if p.optional {
			names = append(names, p.name)
		}
	}
	return names
}

// Options say how to run the passes.
type Options struct {
	Disabled []string
	// AfterPass, if set, sees each kernel when it is built and after each pass.
	AfterPass func(pass string, f *loop.Func)
}

// A Note says what an optional pass has done at a place, or why it could not.
type Note struct {
	Optimization string
	Pos          token.Position
	Text         string
	Advice       string // if the pass could not: the change that would let it
}

// A kernel is what a pass works on.
type kernel struct {
	*loop.Func
	*values
	file *file
	pass string

	wideTrips map[*loop.Stmt][]*loop.Stmt // for a Threads, the tests that lead to the vectors of its inner loops
}

func (k *kernel) note(pos token.Position, text string) {
	k.file.note(k.plan, Note{Optimization: k.pass, Pos: pos, Text: text})
}

func (f *file) note(k *ir.Kernel, n Note) {
	if n.Pos = ir.AsWritten(n.Pos); !slices.Contains(f.notes[k], n) {
		f.notes[k] = append(f.notes[k], n)
	}
}

type file struct {
	Options
	pkg     string
	passes  []pass
	notes   map[*ir.Kernel][]Note
	reaches map[*ir.Transfer][][]*ir.Form // a prefetch has to name the same as its block
}

// File returns the code for the edits of a file in a package, and the notes on each kernel.
func File(edits *ir.Edits, pkg string, opts Options) (loop.Edits, map[*ir.Kernel][]Note) {
	enabled := slices.DeleteFunc(slices.Clone(passes), func(p pass) bool { return slices.Contains(opts.Disabled, p.name) })
	f := &file{opts, pkg, enabled, make(map[*ir.Kernel][]Note), make(map[*ir.Transfer][][]*ir.Form)}
	code := loop.Edits{
		Calls: make(map[int]loop.CallEdit), Before: make(map[int][]*loop.Stmt), After: make(map[int][]*loop.Stmt),
		Moved: make(map[int]int), NotInlined: make(map[int]bool), Support: edits.Support,
	}
	for _, b := range edits.Blocks {
		edit := f.block(b.Kernels)
		if first := b.Kernels[0]; b.Literal && first.Chaining != nil {
			dims := len(first.Index)
			edit.Callee, edit.Maker = runtimeName(first, "Link"+suffix(dims)), "func("+strings.Repeat("int, ", dims-1)+"int)"
		}
		code.Calls[b.Offset] = edit
	}
	for _, c := range edits.Copies {
		outside := newValues(f, nil)
		edit := loop.CallEdit{Callee: outside.expr(c.Literal)}
		if c.Receiver != nil {
			edit.First = []*loop.Expr{outside.expr(c.Receiver)}
		}
		code.Calls[c.Offset] = edit
	}
	for _, p := range edits.Prefetches {
		code.Before[p.Offset] = append(code.Before[p.Offset], f.prefetch(p))
	}
	return code, f.notes
}

// block returns the call that stands for one of par.For.
func (f *file) block(versions []*ir.Kernel) loop.CallEdit {
	first, callee := versions[0], "BlockEach"
	if first.Callee != "" {
		callee = first.Callee
	} else if first.Element == nil {
		callee = "Block" + suffix(len(first.Index))
	}
	edit := loop.CallEdit{Callee: runtimeName(first, callee), First: []*loop.Expr{f.tags(first)}}
	for _, version := range versions {
		edit.Last = append(edit.Last, loop.New(f.compile(version, true).Func, loop.Handle))
	}
	return edit
}

func (f *file) prefetch(p ir.Prefetch) *loop.Stmt {
	k := f.compile(p.Kernel, false)
	domain := &loop.Func{Result: p.DomainType, Body: []*loop.Stmt{{Kind: loop.Return, Rhs: []*loop.Expr{newValues(f, p.Kernel).expr(p.Domain)}}}}
	s := loop.Do(k.call("Prefetch", nil, f.tags(p.Kernel), loop.New(domain, loop.Handle), loop.New(k.Func, loop.Handle)))
	s.Comments = []string{"// Ask now for what the block below reads."}
	return s.At(p.Block)
}

func (f *file) tags(k *ir.Kernel) *loop.Expr {
	return runtimeName(k, "Tags").Call(loop.Handle, loop.New(loop.Const{Text: strconv.Quote(f.pkg)}, loop.Handle))
}

// compile builds a kernel and runs the passes. That of a prefetch waits for nothing.
func (f *file) compile(plan *ir.Kernel, waits bool) *kernel {
	k := &kernel{values: newValues(f, plan), file: f, wideTrips: make(map[*loop.Stmt][]*loop.Stmt)}
	k.Func = build(k.values, waits)
	k.Pos = plan.Pos
	k.show("build")
	for _, p := range f.passes {
		k.pass = p.name
		p.run(k)
		k.show(p.name)
	}
	return k
}

func suffix(dims int) string { return [...]string{"", "", "2", "3"}[dims] }

func (k *kernel) show(pass string) {
	if k.file.AfterPass != nil {
		k.file.AfterPass(pass, k.Func)
	}
}

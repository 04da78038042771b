package engine

import (
	"fmt"
	"runtime"

	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// collective records a call that every rank must make, outside blocks.
func (w *World) collective(what string, args digest.Digest) { w.call(what, args, true) }

// call is collective, for one that needs no array, or does.
func (w *World) call(what string, args digest.Digest, arrays bool) {
	if w.thread != nil {
		panic(fmt.Errorf("par: %s is collective, and cannot be called inside a block", what))
	}
	w.CatchUp(arrays)
	s := monitor.Step{What: what}
	s.Depth = runtime.Callers(3, s.Callers[:])
	w.Record(&s, args.With(uint64(digest.Of(what))))
}

// step records something that the engine does on every rank. There are few
// such things, and their names have different lengths.
func (w *World) step(what string, args digest.Digest) {
	s := monitor.Step{What: what}
	if w.phase.site != nil {
		s.Position = w.phase.site.position
	}
	w.Record(&s, args+digest.Digest(len(what)))
}

// A site is a block's place in the source.
type site struct {
	position string
	print    digest.Digest
	origins  int            // that have been kept
	locals   any            // a weak pointer to those of its last run
	trials   []*sweep.Trial // of its loops that have vectors
}

func (w *World) siteAt(pc uintptr) *site {
	s := w.sites[pc]
	if s == nil {
		s = &site{position: callsite.OfBody(pc)}
		s.print = digest.Of(s.position)
		w.sites[pc] = s
	}
	return s
}

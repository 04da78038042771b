package engine

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/digest"
)

// A stamp counts a rank's collective steps and digests their arguments. Every
// message carries one, so ranks notice when they have parted ways.
type stamp struct {
	seq   uint64
	print digest.Digest
}

// remembered is how far back a report of disagreement can look.
const remembered = 128

// A step is kept for the report of a disagreement.
type step struct {
	stamp
	what    string
	site    *site      // the block, if it is in one
	callers [6]uintptr // otherwise
	depth   int
}

// collective records a call that every rank must make, outside blocks.
func (w *World) collective(what string, args digest.Digest) {
	if w.thread != nil {
		panic(fmt.Errorf("par: %s is collective, and cannot be called inside a block", what))
	}
	s := step{what: what}
	s.depth = runtime.Callers(3, s.callers[:])
	w.record(&s, args.With(uint64(digest.Of(what))))
}

// step records something that the engine does on every rank. There are few
// such things, and their names have different lengths.
func (w *World) step(what string, args digest.Digest) {
	w.record(&step{what: what, site: w.phase.site}, args+digest.Digest(len(what)))
}

func (w *World) record(s *step, args digest.Digest) {
	w.recorder.Step()
	s.stamp = stamp{w.now.seq + 1, w.now.print.With(uint64(args))}
	w.mu.Lock()
	w.now, w.history[s.seq%remembered] = s.stamp, *s
	w.answerEarly()
}

// contradicts reports whether this rank has been at theirs' step with another print.
func (w *World) contradicts(theirs stamp) bool {
	mine := w.history[theirs.seq%remembered].stamp
	return mine.seq == theirs.seq && mine != theirs
}

func (w *World) latestStep() control.Step {
	w.mu.Lock()
	defer w.mu.Unlock()
	return control.Step{Rank: w.rank, Number: w.now.seq, Digest: uint64(w.now.print)}
}

// compareStep serves a rank that has waited long, and whose step no message may ever bring here.
func (w *World) compareStep(theirs control.Step) {
	w.mu.Lock()
	differs := w.contradicts(stamp{theirs.Number, digest.Digest(theirs.Digest)})
	w.mu.Unlock()
	if differs {
		w.dispute(theirs.Rank)
	}
}

func (s *step) String() string {
	if s.site != nil {
		return s.what + " at " + s.site.position
	}
	if position, _ := callsite.At(s.callers[:s.depth]).Entry(); s.depth > 0 && position != "" {
		return s.what + " at " + position
	}
	return s.what
}

// dispute sends this rank's history to a peer that has another, for it to report.
func (w *World) dispute(peer int) {
	var text strings.Builder
	for _, s := range w.recentSteps() {
		fmt.Fprintf(&text, "%d %d %s\n", s.seq, s.print, strconv.Quote(s.String()))
	}
	b, payload := newMessage[byte](envelope{kind: disputeKind}, text.Len())
	copy(payload, text.String())
	w.node.Post(w.own.context|service, peer, controlTag, b)
}

func (w *World) recentSteps() (steps []step) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for seq := max(w.now.seq, remembered) - remembered + 1; seq <= w.now.seq; seq++ {
		steps = append(steps, w.history[seq%remembered])
	}
	return steps
}

// disagreement names the first step at which this rank differs from the peer's history.
func (w *World) disagreement(peer int, history string) error {
	steps := w.recentSteps()
	mine, theirs, agreed := "its start", "its start", false
	if len(steps) > 0 {
		mine = steps[len(steps)-1].String()
	}
	for line := range strings.Lines(history) {
		var at stamp
		if _, err := fmt.Sscanf(line, "%d %d %q", &at.seq, &at.print, &theirs); err != nil || len(steps) == 0 {
			continue
		}
		if k := at.seq - steps[0].seq; k < uint64(len(steps)) {
			if steps[k].stamp != at {
				mine = steps[k].String()
				break
			}
			agreed = true
		}
		agreed = agreed || at.seq == 1
	}
	text := fmt.Sprintf("the ranks disagree: rank %d is at %s, where rank %d is at %s", w.rank, mine, peer, theirs)
	if !agreed && len(steps) > 0 && steps[0].seq > 1 {
		text += fmt.Sprintf(" (they may have parted earlier: only %d steps are remembered)", remembered)
	} else if mine == theirs {
		text = fmt.Sprintf("the ranks disagree: ranks %d and %d have different values in %s", peer, w.rank, mine)
	}
	return errors.New(text + "\nevery rank must make the same collective calls with the same arguments, " +
		"and numbers captured into an index must be the same on every rank")
}

// A site is a block's place in the source.
type site struct {
	position string
	print    digest.Digest
	locals   any // a weak pointer to those of its last run
}

// siteAt goes by file and line, since inlining copies a function literal.
func (w *World) siteAt(pc uintptr) *site {
	s := w.sites[pc]
	if s == nil {
		s = &site{position: "a nil body"}
		if f := runtime.FuncForPC(pc); f != nil {
			file, line := f.FileLine(pc)
			s.position = fmt.Sprintf("%s:%d", file, line)
		}
		s.print = digest.Of(s.position)
		w.sites[pc] = s
	}
	return s
}

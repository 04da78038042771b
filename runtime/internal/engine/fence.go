package engine

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/node"
)

// A fence is a barrier that nobody has to wait at. The handlers pass it up and
// down a wide tree while the bodies go on.

const (
	fenceFanOut = 32

	// maxOpenFences bounds how far a rank that only reads runs ahead.
	maxOpenFences = 64
)

// A verdict is what the ranks learn from a fence.
type verdict struct {
	alive   bool     // some thread goes on to another phase
	written []uint64 // the arrays with logged updates, in ascending order
}

type fence struct {
	verdict
	arrived []arrival // this rank and its children
}

type arrival struct {
	rank int
	at   stamp
}

// A lease is the right of other ranks to read something until a fence is complete.
type lease struct {
	unfenced bool
	fence    uint64
}

// grant notes that the next fence must cover l. Every rank does so at the same step.
func (w *World) grant(l *lease) {
	if !l.unfenced {
		l.unfenced = true
		w.unfenced = append(w.unfenced, l)
	}
}

// settle waits until no rank can still use l.
func (w *World) settle(l *lease) {
	if l.unfenced {
		w.enterFence(verdict{}, controlTag)
	}
	w.awaitFence(l.fence, "the other ranks to finish reading an array")
}

// enterFence returns the number of the fence.
func (w *World) enterFence(v verdict, tag int) uint64 { return w.enterFenceAfter(nil, v, tag) }

// enterFenceAfter leaves it to the handler to enter the fence once some replies have arrived.
func (w *World) enterFenceAfter(replies []expected, v verdict, tag int) uint64 {
	w.lastFence++
	w.mu.Lock()
	for _, l := range w.unfenced {
		*l = lease{fence: w.lastFence}
		w.fenced = append(w.fenced, hold{l, w.lastFence})
	}
	w.mu.Unlock()
	clear(w.unfenced)
	w.unfenced = w.unfenced[:0]

	if w.rank == 0 && tag != node.Uncounted {
		if w.mode == config.Naive {
			w.node.Stats().Barriers.Add(1)
		} else {
			w.node.Stats().Fences.Add(1)
		}
	}
	w.queueEntry(entry{number: w.lastFence, tag: tag, at: w.now, verdict: v}, replies)
	if w.lastFence > maxOpenFences {
		w.awaitFence(w.lastFence-maxOpenFences, "the other ranks to catch up")
	}
	return w.lastFence
}

func (w *World) awaitFence(number uint64, why string) {
	if w.fencesDone.Load() >= number {
		return
	}
	w.awaitTimed(forFence, func() bool { return w.fencesDone.Load() >= number }, func() (string, []int) { return why, w.holdingUp(number) })
}

// holdingUp returns the neighbours in the tree that a fence has yet to hear from.
func (w *World) holdingUp(number uint64) (peers []int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f := w.fences[number]
	if f == nil {
		return []int{max(w.rank-1, 0) / fenceFanOut}
	}
	for child, end := w.children(); child < end; child++ {
		if !slices.ContainsFunc(f.arrived, func(a arrival) bool { return a.rank == child }) {
			peers = append(peers, child)
		}
	}
	return peers
}

// passFence enters a fence and waits for it.
func (w *World) passFence(v verdict) verdict {
	w.awaitFence(w.enterFence(v, controlTag), "the other ranks to finish the phase")
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.verdict
}

func (w *World) children() (first, end int) {
	first = min(w.rank*fenceFanOut+1, w.size)
	return first, min(first+fenceFanOut, w.size)
}

// joinFence counts this rank or a child's subtree as having entered.
func (w *World) joinFence(number uint64, tag, rank int, at stamp, v verdict) {
	first, end := w.children()
	w.mu.Lock()
	f := w.fences[number]
	if f == nil {
		f = w.newFence()
		w.fences[number] = f
	}
	f.arrived = append(f.arrived, arrival{rank, at})
	f.alive = f.alive || v.alive
	f.written = append(f.written, v.written...)
	full := len(f.arrived) == 1+end-first
	if full {
		delete(w.fences, number)
	}
	dissenter := f.dissenter(w.rank)
	w.mu.Unlock()

	if dissenter >= 0 {
		w.dispute(dissenter)
	} else if full {
		slices.Sort(f.written)
		f.written = slices.Compact(f.written)
		if w.rank == 0 {
			w.completeFence(number, tag, f.verdict)
		} else {
			w.postFence(envelope{stamp: at, kind: fenceUpKind, serial: number}, tag, (w.rank-1)/fenceFanOut, f.verdict)
		}
		w.mu.Lock()
		w.spareFences = append(w.spareFences, f)
		w.mu.Unlock()
	}
}

func (w *World) newFence() *fence {
	last := len(w.spareFences) - 1
	if last < 0 {
		return new(fence)
	}
	f := w.spareFences[last]
	w.spareFences = w.spareFences[:last]
	*f = fence{verdict{written: f.written[:0]}, f.arrived[:0]}
	return f
}

// dissenter returns a child that entered at another step than self, or -1.
func (f *fence) dissenter(self int) int {
	if k := slices.IndexFunc(f.arrived, func(a arrival) bool { return a.rank == self }); k >= 0 {
		for _, a := range f.arrived {
			if a.at != f.arrived[k].at {
				return a.rank
			}
		}
	}
	return -1
}

// completeFence implies all earlier fences, which every rank entered before this one.
func (w *World) completeFence(number uint64, tag int, v verdict) {
	first, end := w.children()
	for child := first; child < end; child++ {
		w.postFence(envelope{kind: fenceDownKind, serial: number}, tag, child, v)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if number > w.fencesDone.Load() {
		w.verdict = verdict{v.alive, append(w.verdict.written[:0], v.written...)}
		w.fenced = slices.DeleteFunc(w.fenced, func(h hold) bool { return h.until <= number })
		w.fencesDone.Store(number)
	}
}

func (w *World) postFence(e envelope, tag, to int, v verdict) {
	if v.alive {
		e.flag = 1
	}
	b, written := newMessage[uint64](e, len(v.written))
	copy(written, v.written)
	w.node.Post(w.own.context|service, to, tag, b)
}

// verdictIn returns a verdict that lasts as long as its message.
func verdictIn(b *buffer.Buffer) verdict {
	return verdict{headerOf[envelope](b).flag != 0, payloadOf[uint64, envelope](b)}
}

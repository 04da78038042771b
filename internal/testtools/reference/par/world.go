// Package par is the rules of the language written as a sequential program: the
// reference that tests compare every mode of runtime/par with. It has that
// package's API, one rank, no messages, and shares no code with it.
//
// It is kept plain rather than fast. Threads are coroutines that run one after
// another, in index order, up to their next Sync.
package par

import (
	"fmt"
	"iter"
	"os"
	"os/signal"
	"slices"
	"time"
)

// A World is the one rank.
type World struct {
	thread *thread // the one that is running; nil outside blocks

	// updates are those of the current phase. Threads run in index order, so
	// this is also the order in which they take effect.
	updates []func()
	puts    []func() // to tables, which take effect when the block ends

	own map[any]any // what the running thread has updated in this phase, as it sees it, by address

	began  time.Time
	failed error // the first that a thread gave to Fail

	warnings chan os.Signal // is never read
}

// A thread is a coroutine, which can be given another body when it has ended one.
type thread struct {
	body  func()
	yield func(waits bool) bool
	next  func() (waits, ok bool)
	stop  func()
}

// Main runs body, and ends the process if it fails.
func Main(body func(w *World) error) {
	if err := Run(1, body); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Run runs body once, since the rules make the number of ranks immaterial.
func Run(_ int, body func(w *World) error) (err error) {
	w := &World{began: time.Now(), warnings: catchWarnings()}
	defer signal.Stop(w.warnings)
	defer func() {
		if r := recover(); w.failed != nil {
			err = w.failed
		} else if r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return body(w)
}

// Rank returns 0.
func (w *World) Rank() int { return 0 }

// Size returns 1.
func (w *World) Size() int { return 1 }

// Printf prints to standard output.
func (w *World) Printf(format string, args ...any) { fmt.Printf(format, args...) }

// Progress shows nothing.
func (w *World) Progress(label string, done, total int) {}

// Sync ends the calling thread's phase.
func (w *World) Sync() {
	w.inside("Sync")
	w.thread.yield(true)
}

func (w *World) inside(call string) {
	if w.thread == nil {
		panic(call + " outside a block")
	}
}

func (w *World) outside(call string) {
	if w.thread != nil {
		panic(call + " inside a block")
	}
}

// For runs body in a thread per index of d.
func For(d Domain, body func(i int)) { d.block(func(x index) { body(x[0]) }) }

// For2 runs body in a thread per index of d.
func For2(d Domain2, body func(i, j int)) { d.block(func(x index) { body(x[0], x[1]) }) }

// For3 runs body in a thread per index of d.
func For3(d Domain3, body func(i, j, k int)) { d.block(func(x index) { body(x[0], x[1], x[2]) }) }

// ForEach runs body in a thread per element of l.
func ForEach[T any](l *Lists[T], body func(i int, v T)) {
	var threads []func()
	for i, row := range l.rows.data {
		for _, v := range row {
			threads = append(threads, func() { body(i, v) })
		}
	}
	l.rows.box.w.block(slices.Values(threads))
}

func (b box) block(body func(index)) {
	b.w.block(func(yield func(func()) bool) {
		for x := range b.threads() {
			if !yield(func() { body(x) }) {
				return
			}
		}
	})
}

// If the block fails, waiting threads are never resumed.
func (w *World) block(bodies iter.Seq[func()]) {
	w.outside("For")
	defer func() { w.thread = nil }()

	var waiting []*thread
	free := newThread() // starting one for each body would take most of the time
	for body := range bodies {
		if free.body = body; w.runPhase(free) {
			waiting, free = append(waiting, free), newThread()
		}
	}
	free.stop()
	for w.endPhase(); len(waiting) > 0; w.endPhase() {
		live := waiting
		waiting = nil
		for _, t := range live {
			if w.runPhase(t) {
				waiting = append(waiting, t)
			} else {
				t.stop()
			}
		}
	}
	w.updates, w.puts = w.puts, nil
	w.endPhase()
}

func newThread() *thread {
	t := new(thread)
	t.next, t.stop = iter.Pull(func(yield func(bool) bool) {
		t.yield = yield
		for more := true; more; more = yield(false) {
			t.body()
		}
	})
	return t
}

// runPhase runs one phase of t's body, and reports whether there is another.
func (w *World) runPhase(t *thread) bool {
	if w.thread = t; w.own == nil || len(w.own) > 8 { // clearing a large map takes as long however little it holds
		w.own = map[any]any{}
	}
	clear(w.own)
	waits, _ := t.next()
	if w.failed != nil {
		panic(w.failed) // though the thread has recovered
	}
	return waits
}

func (w *World) endPhase() {
	for _, apply := range w.updates {
		apply()
	}
	w.updates = w.updates[:0]
}

// read returns the value that the phase began with, or the thread's own update.
func read[T any](w *World, shared *T) T {
	if w.thread != nil {
		if v, ok := w.own[shared]; ok {
			return v.(T)
		}
	}
	return *shared
}

// update applies change at once outside a block. Inside, it applies change to
// the thread's own view now, and to the shared value when the phase ends.
func update[T any](w *World, shared *T, change func(T) T) {
	apply := func() { *shared = change(*shared) }
	if w.thread == nil {
		apply()
		return
	}
	w.own[shared] = change(read(w, shared))
	w.updates = append(w.updates, apply)
}

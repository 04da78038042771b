// Package kit is what generated kernels and their twins call, and the main function
// of a binary that holds them.
package kit

import (
	"time"

	"github.com/commopt/commopt/runtime/par"
)

// Steps is the length of a kernel's time loop.
const Steps = 5

// A Size holds the extents of a kernel's arrays, of which it uses as many as it has axes.
type Size [3]int

// A Trial is one run of a twin, or one rank's part in a run of a kernel.
type Trial struct {
	Size Size

	barrier func() // nil unless there are several ranks
	began   time.Time
	used    time.Duration
	steps   []time.Duration
	kept    []outcome
}

// An outcome is a slice that a trial has computed.
type outcome struct {
	name   string
	values any
}

// Start begins a step.
func (t *Trial) Start() {
	if t.barrier != nil {
		t.barrier()
	}
	t.used, t.began = processorTime(), time.Now()
}

// Stop ends a step. A lone rank waits for nobody, so it is not charged for the time
// in which another program had its core.
func (t *Trial) Stop() {
	elapsed := time.Since(t.began)
	if used := processorTime() - t.used; t.barrier == nil && used > 0 {
		elapsed = min(elapsed, used)
	}
	t.steps = append(t.steps, elapsed)
}

// Keep records a slice that has to be the same in the kernel and its twin.
func (t *Trial) Keep(name string, values any) { t.kept = append(t.kept, outcome{name, values}) }

// Opaque returns n, which no compiler can then take for a constant.
//
//go:noinline
func Opaque(n int) int { return n }

// Fill sets an array's elements.
func Fill[T any](a *par.Array[T], values []T) {
	par.For(a.Domain(), func(i int) { a.Set(i, values[i]) })
}

// Fill2 takes them in row-major order.
func Fill2[T any](a *par.Array2[T], values []T) {
	_, n1 := a.Dims()
	par.For2(a.Domain(), func(i, j int) { a.Set(i, j, values[i*n1+j]) })
}

// Fill3 does too.
func Fill3[T any](a *par.Array3[T], values []T) {
	_, n1, n2 := a.Dims()
	par.For3(a.Domain(), func(i, j, k int) { a.Set(i, j, k, values[(i*n1+j)*n2+k]) })
}

package par

import (
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/scratch"
)

// A Scratch gives each thread a slice of its own to work in, without the garbage
// that make would leave. T may be any type.
type Scratch[T any] struct{ state *scratch.Space[T] }

// NewScratch returns a Scratch, whose memory grows as threads ask for it.
func NewScratch[T any](w *World) *Scratch[T] { return &Scratch[T]{engine.NewScratch[T](w.engine)} }

// Make returns n zeroed elements. They last until the thread ends or calls s.Make
// again, and only the thread's own variables may refer to them. It must be
// called inside a block.
//
// In compiled code all threads of a rank take turns with one slice, unless a variable that may hold
// a pointer lives across a wait or a Sync. Make then allocates, as make does. In batched mode, each
// waiting thread keeps a slice.
func (s *Scratch[T]) Make(n int) []T { return borrow(s.state, n, s.state.Make) }

// borrow takes its slow path as a parameter, which keeps Make small enough to be inlined.
func borrow[T any](s *scratch.Space[T], n int, slowly func(int) []T) []T {
	if !s.Lender.Reused || uint(n) >= uint(len(s.Memory)) {
		return slowly(n)
	}
	clear(s.Memory[:n])
	return s.Memory[:n:n]
}

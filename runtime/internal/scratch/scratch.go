// Package scratch lends threads memory to work in. Threads that run one after another,
// each to the last use of what it was lent, get the same.
package scratch

import (
	"errors"
	"fmt"
	"unsafe"
)

// A Lender is what a rank's spaces know of its threads.
type Lender struct {
	// Reused says that a block is running none of whose threads waits while it refers to scratch memory.
	Reused bool
	// Running reports whether a thread is, and returns the loans of its coroutine if it has one.
	Running func() (_ *Loans, ok bool)
}

// Loans are a coroutine's own memory, of each space that its threads have used.
type Loans []loan

type loan struct{ space, memory unsafe.Pointer }

// A Space lends slices of T.
type Space[T any] struct {
	// While the lender's memory is Reused, a thread may clear the start of Memory and take it, in place of calling Make.
	Memory []T
	Lender *Lender
	// Make returns n zeroed elements for the running thread.
	Make func(n int) []T
}

// New returns a Space that has no memory yet.
func New[T any](l *Lender) *Space[T] {
	s := &Space[T]{Lender: l}
	s.Make = s.lend
	return s
}

func (s *Space[T]) lend(n int) []T {
	memory := &s.Memory
	switch loans, ok := s.Lender.Running(); {
	case !ok:
		panic(errors.New("par: Make must be called inside a block"))
	case n < 0:
		panic(fmt.Errorf("par: the length %d of scratch space is out of range", n))
	case loans != nil:
		memory = s.among(loans)
	case !s.Lender.Reused:
		return make([]T, n)
	}
	if n >= len(*memory) {
		*memory = make([]T, max(n+1, len(*memory)*5/4))
	} else {
		clear((*memory)[:n])
	}
	return (*memory)[:n:n]
}

func (s *Space[T]) among(loans *Loans) *[]T {
	for _, l := range *loans {
		if l.space == unsafe.Pointer(s) {
			return (*[]T)(l.memory)
		}
	}
	memory := new([]T)
	*loans = append(*loans, loan{unsafe.Pointer(s), unsafe.Pointer(memory)})
	return memory
}

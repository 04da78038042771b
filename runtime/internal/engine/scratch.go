package engine

import (
	"errors"
	"fmt"
	"unsafe"
)

// A Scratch lends threads memory. Threads that run one after another, each to
// the last use of what it was lent, get the same.
type Scratch[T any] struct {
	// While *Reused is true, a thread may clear the start of Memory and take it, in place of calling Make.
	Memory []T
	Reused *bool
	Make   func(n int) []T

	world *World
}

// A loan is a carrier's own memory of one Scratch.
type loan struct{ scratch, memory unsafe.Pointer }

// NewScratch returns a Scratch that has no memory yet.
func NewScratch[T any](w *World) *Scratch[T] {
	w.collective("NewScratch", 0)
	s := &Scratch[T]{Reused: &w.exec.reusesScratch, world: w}
	s.Make = s.lend
	return s
}

// ReuseScratch says that no thread of the block waits while it refers to scratch memory.
func (x *Exec) ReuseScratch() { x.reusesScratch = true }

// lend returns n zeroed elements for the running thread.
func (s *Scratch[T]) lend(n int) []T {
	t, memory := s.world.thread, &s.Memory
	switch {
	case t == nil:
		panic(errors.New("par: Make must be called inside a block"))
	case n < 0:
		panic(fmt.Errorf("par: the length %d of scratch space is out of range", n))
	case t.carrier != nil:
		memory = s.memoryOf(t.carrier)
	case !*s.Reused:
		return make([]T, n)
	}
	if n >= len(*memory) {
		*memory = make([]T, max(n+1, len(*memory)*5/4))
	} else {
		clear((*memory)[:n])
	}
	return (*memory)[:n:n]
}

func (s *Scratch[T]) memoryOf(c *carrier) *[]T {
	for _, l := range c.scratch {
		if l.scratch == unsafe.Pointer(s) {
			return (*[]T)(l.memory)
		}
	}
	memory := new([]T)
	c.scratch = append(c.scratch, loan{unsafe.Pointer(s), unsafe.Pointer(memory)})
	return memory
}

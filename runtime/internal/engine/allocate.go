package engine

import (
	"fmt"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/memory"
)

// Allocate returns n zeroed items for a copy of s that is about to be filled. It panics if they do not fit.
func (s *Share) Allocate(n int) element.Items { return s.allocate("a copy of an array", n, true) }

// allocateShard leaves the pages of a vast one to come as they are used.
func (s *Share) allocateShard() element.Items {
	return s.allocate("an array", s.Share(), float64(s.Share())*float64(s.Type.Size) <= buffer.MostCommitted)
}

func (s *Share) allocate(what string, n int, commit bool) element.Items {
	t, budget := s.Type, &s.world.budget
	if why := memory.Unmappable(n, t.Size); why != "" {
		panic(memory.Refusal(s.describe(what, n), why))
	}
	items := t.Make(n)
	if !commit {
		budget.Watch(t.Bytes(items), func() string {
			position, _ := callsite.Here().Entry()
			return s.describe(what, n) + ", made at " + position
		})
	} else if why := budget.Commit(t.Bytes(items)); why != "" {
		panic(memory.Refusal(s.describe(what, n), why))
	}
	return items
}

func (s *Share) describe(what string, n int) string {
	bytes := func(items int) string { return memory.Format(float64(items) * float64(s.Type.Size)) }
	unit := s.value.String()
	if s.Type.Row != nil {
		unit = "rows"
	}
	return fmt.Sprintf("%s of %d %s: %s, with %s on this rank", what, s.Len(), unit, bytes(s.Len()), bytes(n))
}

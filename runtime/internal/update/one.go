package update

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
)

// ApplyOne makes an update of an element, which need not be the shard's.
func (s *Store) ApplyOne(to unsafe.Pointer, op Op, value unsafe.Pointer) {
	if op == Set {
		s.value.Mover.Assign(to, value)
		return
	} else if s.one == nil {
		s.one = make([]byte, s.stride)
	}
	s.value.Mover.Assign(writeEntry(s.one, s.stride, 0, 0, op), value)
	s.logged(element.Single(to), 0, log{s.one, s.stride})
}

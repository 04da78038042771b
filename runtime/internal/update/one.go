package update

import (
	"github.com/commopt/commopt/runtime/internal/element"
)

// ApplyOne makes an update of the first of some elements, which need not be the shard's.
func (s *Store) ApplyOne(to element.Items, op Op, value element.Items) {
	l := log{make([]byte, s.stride), s.stride}
	s.value.Mover.Assign(writeEntry(l.bytes, s.stride, 0, 0, op), value.First)
	s.logged(to, 0, l)
}

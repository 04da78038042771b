package engine

import (
	"fmt"
	"reflect"
)

// Describe returns d's indices and layout, for a person.
func (d Domain) Describe() string {
	if d.space == nil {
		return "zero"
	}
	return d.space.Describe(d.box)
}

// Show returns the text of an element or a row, without the updates that wait in the log.
// It sends nothing and changes nothing.
func (s *Share) Show(dims, i, j, k int) string {
	if dims != s.Dims {
		return fmt.Sprintf("it takes %d indices, not %d", s.Dims, dims)
	} else if !s.Has(i, j, k) {
		return s.OutOfRange(i, j, k).Error()
	}
	offset, own := s.Own(i, j, k)
	switch {
	case !own && s.Listed() != nil:
		return "it is on another rank"
	case !own:
		return fmt.Sprintf("it is on rank %d", s.Owner(i, j, k))
	}
	t := s.value
	if s.Type.Row != nil {
		t = reflect.SliceOf(t)
	}
	return fmt.Sprintf("%+v", reflect.NewAt(t, s.Type.At(s.Data, offset)).Elem())
}

package checkpoint

import "github.com/commopt/commopt/runtime/internal/collective"

// An array's section is its elements, row-major.
type array[T any] struct {
	collective.Shard[T]
	*codec
}

func (a array[T]) save(t *team, s *section) error {
	s.Bytes = int64(a.Layout().Len() * a.size)
	return a.transfer(t, s).toFile(s.write)
}

func (a array[T]) check(t *team, s *section) (func() error, error) {
	if !holds(s.Bytes, a.Layout().Len(), a.size) {
		return nil, s.badSize()
	}
	return func() (err error) {
		a.Replace(t.call, func() { err = a.transfer(t, s).fromFile(s.read) })
		if err != nil {
			return err
		}
		return t.verify(s)
	}, t.scan(s)
}

func (a array[T]) transfer(t *team, s *section) *transfer {
	return newTransfer(t, a.Layout(), elements[T]{a.Elements(), a.codec}, s.Bytes, func(flat int) int64 { return int64(flat * a.size) })
}

// elements is a share whose elements are all of one size.
type elements[T any] struct {
	data []T
	*codec
}

func (e elements[T]) bytes(lo, hi int) int        { return (hi - lo) * e.size }
func (e elements[T]) pack(b []byte, lo, hi int)   { e.encode(b, memoryOf(e.data[lo:hi])) }
func (e elements[T]) unpack(b []byte, lo, hi int) { e.decode(b, memoryOf(e.data[lo:hi])) }

package checkpoint

import (
	"cmp"
	"math"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/collective"
)

// The section of lists is the length of each row, and then the rows.
type lists[T any] struct {
	collective.Shard[[]T]
	*codec
}

const lengthSize = 8

var lengthCodec = &codec{size: lengthSize, stride: lengthSize, spans: []span{{size: lengthSize}}}

// An index has the lengths of the rows in this rank's stretch of the file, and of those in its share.
type index struct {
	stretch, share []int
	first          int       // of the stretch
	lengths        *transfer // between the two
	starts         []int     // for each row of the stretch and one more, the elements before it
	total          int
}

func (l lists[T]) newIndex(t *team) *index {
	x := &index{share: make([]int, len(l.Elements()))}
	x.lengths = newTransfer(t, l.Layout(), elements[int]{x.share, lengthCodec}, l.rowsAt(), func(row int) int64 { return int64(row * lengthSize) })
	x.first = x.lengths.cuts[t.Rank()]
	x.stretch = make([]int, x.lengths.cuts[t.Rank()+1]-x.first)
	return x
}

func (l lists[T]) rowsAt() int64 { return int64(l.Layout().Len() * lengthSize) }

// from returns the stretch's bytes from a place in the section on.
func (x *index) from(at int64) []byte { return memoryOf(x.stretch)[at-int64(x.first*lengthSize):] }

// addLengths gives the greatest int for a sum that a file's lengths cannot have.
func addLengths(a, b int) int {
	if b < 0 || a > math.MaxInt-b {
		return math.MaxInt
	}
	return a + b
}

// locate finds where the rows start.
func (x *index) locate(t *team) error {
	x.starts = make([]int, len(x.stretch)+1)
	own := 0
	for _, n := range x.stretch {
		own = addLengths(own, n)
	}
	totals := make([]int, t.Size())
	err := comm.Allgather(t.Comm, []int{own}, totals)
	for rank, n := range totals {
		if rank == t.Rank() {
			x.starts[0] = x.total
		}
		x.total = addLengths(x.total, n)
	}
	for k, n := range x.stretch {
		x.starts[k+1] = x.starts[k] + n
	}
	return err
}

func (l lists[T]) transfer(t *team, x *index) *transfer {
	return newTransfer(t, l.Layout(), rows[T]{l.Elements(), x.share, l.codec}, int64(x.total*l.size), func(row int) int64 {
		return l.rowsAt() + int64(x.starts[row-x.first]*l.size)
	})
}

func (l lists[T]) save(t *team, s *section) error {
	x := l.newIndex(t)
	for k, row := range l.Elements() {
		x.share[k] = len(row)
	}
	if err := cmp.Or(x.lengths.toFile(func(b []byte, at int64) { copy(x.from(at), b) }), x.locate(t)); err != nil {
		return err
	}
	s.Bytes = l.rowsAt() + int64(x.total*l.size)
	s.write(memoryOf(x.stretch), int64(x.first*lengthSize))
	return l.transfer(t, x).toFile(s.write)
}

func (l lists[T]) check(t *team, s *section) (func() error, error) {
	if s.Bytes < l.rowsAt() {
		return nil, s.badSize()
	}
	if err := t.scan(s); err != nil {
		return nil, err
	}
	x := l.newIndex(t)
	s.read(memoryOf(x.stretch), int64(x.first*lengthSize))
	if err := cmp.Or(t.agree(s.err), x.locate(t)); err != nil {
		return nil, err
	}
	if x.total == math.MaxInt || !holds(s.Bytes-l.rowsAt(), x.total, l.size) {
		return nil, s.badSize()
	}
	return func() (err error) {
		if err := x.lengths.fromFile(func(b []byte, at int64) { copy(b, x.from(at)) }); err != nil {
			return err
		}
		l.Replace(t.call, func() {
			resize(l.Elements(), x.share)
			err = l.transfer(t, x).fromFile(s.read)
		})
		if err != nil {
			return err
		}
		return t.verify(s)
	}, nil
}

// resize lays new rows end to end, as in a compressed sparse matrix.
func resize[T any](rows [][]T, lengths []int) {
	clear(rows)
	total := 0
	for _, n := range lengths {
		total += n
	}
	room := make([]T, total)
	for k, n := range lengths {
		if n > 0 {
			rows[k], room = room[:n:n], room[n:]
		}
	}
}

// rows is a share of lists.
type rows[T any] struct {
	data    [][]T
	lengths []int
	*codec
}

func (r rows[T]) bytes(lo, hi int) (total int) {
	for _, n := range r.lengths[lo:hi] {
		total += n * r.size
	}
	return total
}

func (r rows[T]) pack(b []byte, lo, hi int) {
	for _, row := range r.data[lo:hi] {
		b = r.encode(b, memoryOf(row))
	}
}

func (r rows[T]) unpack(b []byte, lo, hi int) {
	for _, row := range r.data[lo:hi] {
		b = r.decode(b, memoryOf(row))
	}
}

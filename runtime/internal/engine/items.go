package engine

import (
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/node"
)

// Go compiles generic code anew in every package that uses it, which for the whole
// engine would take seconds. So the engine moves elements without knowing their type,
// and keeps functions that name generic code from being inlined.

// Items is a slice of any type. A row of a Lists is one too.
type Items struct {
	first   unsafe.Pointer
	n, room int
}

// ItemsOf forgets a slice's type.
func ItemsOf[V any](s []V) Items { return *(*Items)(unsafe.Pointer(&s)) }

// As is the inverse of ItemsOf.
func As[V any](s Items) []V { return *(*[]V)(unsafe.Pointer(&s)) }

// Shifted is As for a slice that lies so many bytes from s, in the same memory.
func Shifted[V any](s Items, bytes int) []V {
	s.first = unsafe.Add(s.first, bytes)
	return *(*[]V)(unsafe.Pointer(&s))
}

// A form is how to handle the elements of an array, or the rows of a Lists.
type form struct {
	size  int
	row   *form // of a row's elements; nil if an element is its bytes
	mover mover
}

func plainForm(size int) *form { return &form{size: size, mover: moverFor(size)} }

func rowForm(elementSize int) *form {
	return &form{size: sizeOf[Items](), row: plainForm(elementSize), mover: typedMover[Items]{}}
}

// make returns n zeroed items that belong to the collector.
func (f *form) make(n int) Items {
	if f.row != nil {
		return ItemsOf(buffer.Make[Items](n))
	}
	if high, size := bits.Mul(uint(n), uint(f.size)); high != 0 || int(size) < 0 {
		panic(fmt.Errorf("par: %d elements of %d bytes do not fit in memory", n, f.size))
	}
	return f.view(buffer.Make[byte](n*f.size), n)
}

// view returns the n items at the start of b.
func (f *form) view(b []byte, n int) Items {
	if n*f.size == 0 {
		return ItemsOf(make([]struct{}, n))
	}
	return Items{unsafe.Pointer(&b[: n*f.size : len(b)][0]), n, n}
}

func (f *form) bytes(s Items) []byte { return unsafe.Slice((*byte)(s.first), s.n*f.size) }

// cut is s[lo:hi].
func (f *form) cut(s Items, lo, hi int) Items {
	if len(As[struct{}](s)[lo:hi:s.n]) > 0 {
		s.first = unsafe.Add(s.first, lo*f.size)
	}
	return Items{s.first, hi - lo, hi - lo}
}

// from is s[lo:].
func (f *form) from(s Items, lo int) Items { return f.cut(s, lo, s.n) }

// at is &s[k].
func (f *form) at(s Items, k int) unsafe.Pointer {
	_ = As[struct{}](s)[k]
	return unsafe.Add(s.first, k*f.size)
}

// copy copies n items, from from[first] on to to[at] on.
func (f *form) copy(to Items, at int, from Items, first, n int) {
	if f.row != nil {
		copy(As[Items](to)[at:][:n], As[Items](from)[first:][:n])
	} else {
		copy(f.bytes(to)[at*f.size:][:n*f.size], f.bytes(from)[first*f.size:][:n*f.size])
	}
}

// space copies the first n of from to to[at], to[at+step] and so on.
func (f *form) space(to Items, at, step int, from Items, n int) {
	if step == 1 {
		f.copy(to, at, from, 0, n)
		return
	}
	for k := range n {
		f.mover.assign(f.at(to, at+k*step), f.at(from, k))
	}
}

// message returns one with room for n plain items.
func (f *form) message(at stamp, n int) (*node.Buffer, Items) {
	b, payload := newMessage[byte](at, n*f.size)
	return b, f.view(payload, n)
}

// payload returns the n plain items in a message for the body.
func (f *form) payload(b *node.Buffer, n int) Items { return f.view(b.Bytes[sizeOf[stamp]():], n) }

// encodeRows returns a message of the rows' lengths, and then their contents.
func (f *form) encodeRows(at stamp, rows []Items) *node.Buffer {
	total := 0
	for _, row := range rows {
		total += row.n
	}
	start := len(rows) * sizeOf[int]()
	b, payload := newMessage[byte](at, start+total*f.row.size)
	lengths, contents := valuesIn[int](payload, len(rows)), payload[start:]
	for k, row := range rows {
		lengths[k], contents = row.n, contents[copy(contents, f.row.bytes(row)):]
	}
	return b
}

// decode fills into from a message that pack made.
func (f *form) decode(into Items, b *node.Buffer) {
	if f.row == nil {
		f.copy(into, 0, f.payload(b, into.n), 0, into.n)
		return
	}
	rows, payload := As[Items](into), payloadOf[byte, stamp](b)
	lengths, total := valuesIn[int](payload, len(rows)), 0
	for _, n := range lengths {
		total += n
	}
	contents, first := f.row.make(total), 0
	copy(f.row.bytes(contents), payload[len(rows)*sizeOf[int]():])
	for k, n := range lengths {
		if rows[k] = (Items{}); n > 0 {
			rows[k], first = f.row.cut(contents, first, first+n), first+n
		}
	}
}

// A loan is items in a message buffer, as in a pooled slice. Rows have pointers, and are not pooled.
type loan struct {
	Items
	buffer *node.Buffer
}

func (f *form) borrow(n int) loan {
	if f.row != nil || n == 0 {
		return loan{Items: f.make(n)}
	}
	b := node.NewBuffer(n * f.size)
	return loan{f.view(b.Bytes, n), b}
}

func (l *loan) release() {
	l.buffer.Release()
	*l = loan{}
}

package element

import "github.com/commopt/commopt/runtime/internal/buffer"

// A Pooled slice takes its memory from the message buffers, so that a steady
// step allocates nothing and an idle one holds nothing. T has no pointers.
type Pooled[T any] struct {
	Items  []T
	buffer *buffer.Buffer
}

// Resize keeps the contents, and leaves new items undefined.
func (p *Pooled[T]) Resize(n int) {
	if n > cap(p.Items) {
		b := buffer.New(n * SizeOf[T]())
		items := ValuesIn[T](b.Bytes, n)
		copy(items, p.Items)
		p.buffer.Release()
		p.Items, p.buffer = items, b
	}
	p.Items = p.Items[:n]
}

// Add appends v.
func (p *Pooled[T]) Add(v T) {
	n := len(p.Items)
	if n == cap(p.Items) {
		p.Resize(max(2*n, 256))
	}
	p.Items = p.Items[:n+1]
	p.Items[n] = v
}

// Release returns the memory to the pool.
func (p *Pooled[T]) Release() {
	p.buffer.Release()
	*p = Pooled[T]{}
}

// PooledItems is [Pooled] for items of any type. Rows have pointers, and are left to the collector.
type PooledItems struct {
	Items
	Buffer *buffer.Buffer
}

// Borrow returns n items from the pool, which are not zeroed.
func (t *Type) Borrow(n int) PooledItems {
	if t.Row != nil || n == 0 {
		return PooledItems{Items: t.Make(n)}
	}
	b := buffer.New(n * t.Size)
	return PooledItems{t.View(b.Bytes, n), b}
}

// Release returns the memory to the pool.
func (s *PooledItems) Release() {
	s.Buffer.Release()
	*s = PooledItems{}
}

package element

import (
	"fmt"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/memory"
)

// A Type is how to handle the elements of an array, or the rows of a Lists.
type Type struct {
	Size  int
	Row   *Type // of a row's elements; nil if an element is its bytes
	Mover Mover
}

// Plain returns the type of elements that are just so many bytes.
//
//go:noinline
func Plain(size int) *Type { return &Type{Size: size, Mover: moverFor(size)} }

// RowsOf returns the type of the rows of a Lists whose elements have a size.
//
//go:noinline
func RowsOf(elementSize int) *Type {
	return &Type{Size: SizeOf[Items](), Row: Plain(elementSize), Mover: typedMover[Items]{}}
}

// Make returns n zeroed items that belong to the collector.
func (t *Type) Make(n int) Items {
	if why := memory.Unmappable(n, t.Size); why != "" {
		panic(memory.Refusal(fmt.Sprintf("%d elements of %d bytes: %s", n, t.Size, memory.Format(float64(n)*float64(t.Size))), why))
	}
	if t.Row != nil {
		return ItemsOf(buffer.Make[Items](n))
	}
	return t.View(buffer.Make[byte](n*t.Size), n)
}

// View returns the n items at the start of b.
func (t *Type) View(b []byte, n int) Items {
	if n*t.Size == 0 {
		return ItemsOf(make([]struct{}, n))
	}
	return Items{unsafe.Pointer(&b[: n*t.Size : len(b)][0]), n, n}
}

// Bytes returns the memory of s.
func (t *Type) Bytes(s Items) []byte { return unsafe.Slice((*byte)(s.First), s.N*t.Size) }

// Cut is s[lo:hi].
func (t *Type) Cut(s Items, lo, hi int) Items {
	if len(As[struct{}](s)[lo:hi:s.N]) > 0 {
		s.First = unsafe.Add(s.First, lo*t.Size)
	}
	return Items{s.First, hi - lo, hi - lo}
}

// From is s[lo:].
func (t *Type) From(s Items, lo int) Items { return t.Cut(s, lo, s.N) }

// At is &s[k].
func (t *Type) At(s Items, k int) unsafe.Pointer {
	_ = As[struct{}](s)[k]
	return unsafe.Add(s.First, k*t.Size)
}

// Copy copies n items, from from[first] on to to[at] on.
func (t *Type) Copy(to Items, at int, from Items, first, n int) {
	if t.Row != nil {
		copy(As[Items](to)[at:][:n], As[Items](from)[first:][:n])
	} else {
		copy(t.Bytes(to)[at*t.Size:][:n*t.Size], t.Bytes(from)[first*t.Size:][:n*t.Size])
	}
}

// Stride copies n items that lie some step apart from from[first] on, to places that lie some step apart from to[at] on.
func (t *Type) Stride(to Items, at, toStep int, from Items, first, fromStep, n int) {
	if toStep == 1 && fromStep == 1 {
		t.Copy(to, at, from, first, n)
		return
	}
	m := Move{To: layout.Linear{First: at, Step: layout.Extent{2: toStep}}, From: layout.Linear{First: first, Step: layout.Extent{2: fromStep}}, Extent: layout.Extent{1, 1, n, 1, 1, 1}}.Simplified()
	t.Move(to, from, &m)
}

// QuickSize is the size of an element that is quick enough to move that it may be moved twice, and otherwise 0.
func (t *Type) QuickSize() int {
	if _, slow := t.Mover.(byteMover); slow || t.Row != nil {
		return 0
	}
	return t.Size
}

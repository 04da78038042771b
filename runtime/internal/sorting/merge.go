package sorting

import (
	"cmp"
	"slices"

	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
)

// A span is a stretch of a run.
type span struct{ lo, hi int }

// redistribute replaces the values of a sorted run by this rank's share of the result. spare is as long.
func redistribute[K cmp.Ordered, T any](l engine.Link, bases []int, r, spare run[K, T]) {
	if l.Size() == 1 {
		return
	}
	spans := slices.DeleteFunc(trade(l, spare, r, split(l, bases, r.keys)), func(s span) bool { return s.lo == s.hi })
	from, to, inSpare := spare, r, true
	for ; len(spans) > 1; from, to, inSpare = to, from, !inSpare {
		if len(spans)%2 == 1 {
			spans = append(spans, span{})
		}
		end := 0
		for k := range len(spans) / 2 {
			merged := span{end, merge(to, end, from, spans[2*k], spans[2*k+1])}
			spans[k], end = merged, merged.hi
		}
		spans = spans[:len(spans)/2]
	}
	if inSpare {
		r.copy(spare)
	}
}

// trade sends each rank its stretch of a run, and returns where in another it has put what each rank sent.
func trade[K cmp.Ordered, T any](l engine.Link, into, r run[K, T], starts []int) []span {
	next, spans, end := slices.Clone(starts), make([]span, l.Size()), 0
	header := make([]int, 2) // the elements of the piece, and of the whole stream
	collective.AllToAll(l, func(to int, piece []byte) ([]byte, bool) {
		rest := r.cut(next[to], starts[to+1])
		n := fitting(rest.keys, element.SizeOf[T](), cap(piece)-len(header)*element.SizeOf[int]())
		next[to], header[0], header[1] = next[to]+n, n, starts[to+1]-starts[to]
		return appendKeys(appendPlain(appendPlain(piece, header), rest.values[:n]), rest.keys[:n]), n < len(rest.keys)
	}, func(from int, piece []byte) {
		piece = readPlain(piece, header)
		s := &spans[from]
		if s.lo == s.hi {
			*s, end = span{end, end}, end+header[1]
		}
		place := into.cut(s.hi, s.hi+header[0])
		readKeys(readPlain(piece, place.values), place.keys)
		s.hi += header[0]
	})
	return spans
}

// merge writes two sorted stretches of a run to another, from a place on, and returns where they end. Ties go to the first.
func merge[K cmp.Ordered, T any](to run[K, T], at int, from run[K, T], a, b span) int {
	keys, values := from.keys, from.values[:len(from.keys)]
	for ; a.lo < a.hi && b.lo < b.hi; at++ {
		second := 0 // arithmetic on it takes the place of a branch that no processor could predict
		if keys[b.lo] < keys[a.lo] {
			second = 1
		}
		k := a.lo + (b.lo-a.lo)&-second
		to.keys[at], to.values[at] = keys[k], values[k]
		a.lo, b.lo = a.lo+1-second, b.lo+second
	}
	if a.lo == a.hi {
		a = b
	}
	to.cut(at, len(to.keys)).copy(from.cut(a.lo, a.hi))
	return at + a.hi - a.lo
}

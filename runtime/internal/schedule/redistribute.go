package schedule

import (
	"iter"
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A copy between two layouts sends no indices: both ends go through their elements in row-major order.

// Overlaps returns how many of this rank's elements in one layout each other rank holds in another.
func Overlaps(own, other *layout.Layout) []int {
	counts := make([]int, own.Ranks())
	eachStretch(own, other, func(peer, _, _, n int) { counts[peer] += n })
	counts[own.Rank] = 0
	return counts
}

// PackFor copies the elements that stay on this rank. It returns, by rank, a message of
// those that go there, if any do, after a header of so many bytes that the caller fills in.
func PackFor(to, from *element.Shard, header int) []*buffer.Buffer {
	t, messages, streams := to.Type, make([]*buffer.Buffer, to.Ranks()), make([]element.Items, to.Ranks())
	for peer, n := range Overlaps(from.Layout, to.Layout) {
		if n > 0 {
			b, payload := element.WithHeader[byte](header, n*t.Size)
			messages[peer], streams[peer] = b, t.View(payload, n)
		}
	}
	eachStretch(from.Layout, to.Layout, func(peer, here, there, n int) {
		if peer == to.Rank {
			t.Copy(to.Data, there, from.Data, here, n)
		} else {
			t.Copy(streams[peer], 0, from.Data, here, n)
			streams[peer] = t.From(streams[peer], n)
		}
	})
	return messages
}

// UnpackFrom takes over the messages that the other ranks' PackFor made for this one.
func UnpackFrom(to *element.Shard, from *layout.Layout, messages []*buffer.Buffer, header int) {
	t, used := to.Type, make([]int, len(messages))
	eachStretch(to.Layout, from, func(peer, here, _, n int) {
		if peer != to.Rank {
			t.Copy(to.Data, here, t.View(messages[peer].Bytes[header:], used[peer]+n), used[peer], n)
			used[peer] += n
		}
	})
	for _, b := range messages {
		b.Release()
	}
}

// An overlap is n indices of an axis, or n elements, that are adjacent on this rank and at their place in another layout.
type overlap struct{ place, here, there, n int }

// extend adds the next overlap to s, if that continues it.
func (s *overlap) extend(next overlap) bool {
	continues := next.place == s.place && next.here == s.here+s.n && next.there == s.there+s.n
	if continues {
		s.n += next.n
	}
	return continues
}

// overlapsOn cuts this rank's indices on an axis into overlaps.
func overlapsOn(own, other *layout.Layout, axis int) iter.Seq[overlap] {
	return func(yield func(overlap) bool) {
		a, b, place, count := &own.Axes[axis], &other.Axes[axis], own.Coord(own.Rank)[axis], own.Count[axis]
		for here := 0; here < count; {
			first, s := a.Global(place, here), overlap{here: here, n: 1}
			s.place, s.there = b.Locate(first)
			// If the ends of n consecutive indices are n-1 apart at a place, it has all between.
			for s.n < count-here {
				last := min(2*s.n, count-here) - 1
				if a.Global(place, here+last) != first+last {
					break
				} else if p, there := b.Locate(first + last); p != s.place || there != s.there+last {
					break
				}
				s.n = last + 1
			}
			if here += s.n; !yield(s) {
				return
			}
		}
	}
}

// eachStretch cuts this rank's elements into stretches, and gives their owner in another layout and their offsets in both.
func eachStretch(own, other *layout.Layout, visit func(peer, here, there, n int)) {
	if own.Share() == 0 {
		return
	} else if own.Dims == 1 {
		// A list of them might outweigh the array.
		for s := range overlapsOn(own, other, 2) {
			visit(s.place, s.here, s.there, s.n)
		}
		return
	}
	a, last := &other.Axes, overlap{}
	columns, widths := slices.Collect(overlapsOn(own, other, 2)), make([]int, a[2].Ranks) // every row is cut alike
	for place := range widths {
		widths[place] = a[2].Count(place)
	}
	row := func(place0, place1, here, there int) {
		for _, s := range columns {
			next := overlap{other.RankAt(layout.Index{place0, place1, s.place}), here*own.Count[2] + s.here, there*widths[s.place] + s.there, s.n}
			if last.n == 0 {
				last = next
			} else if !last.extend(next) {
				visit(last.place, last.here, last.there, last.n)
				last = next
			}
		}
	}
	for planes := range overlapsOn(own, other, 0) {
		for i := range planes.n {
			for rows := range overlapsOn(own, other, 1) {
				here, there := (planes.here+i)*own.Count[1]+rows.here, (planes.there+i)*a[1].Count(rows.place)+rows.there
				for j := range rows.n {
					row(planes.place, rows.place, here+j, there+j)
				}
			}
		}
	}
	visit(last.place, last.here, last.there, last.n)
}

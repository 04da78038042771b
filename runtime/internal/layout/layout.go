// Package layout owns the arithmetic of distributions: which rank holds an
// index, where in its share, and which indices a rank holds.
//
// Everything has three axes. A layout of fewer dimensions uses the last ones,
// so the last axis is always the one that is contiguous in memory.
package layout

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// An Index is a point on the three axes.
type Index [3]int

// Compare orders indices by rows.
func (i Index) Compare(j Index) int {
	return cmp.Or(cmp.Compare(i[0], j[0]), cmp.Compare(i[1], j[1]), cmp.Compare(i[2], j[2]))
}

// A Box is the indices from Lo up to, but not including, Hi.
type Box struct{ Lo, Hi Index }

// Empty reports whether b holds no index.
func (b Box) Empty() bool {
	return b.Hi[0] <= b.Lo[0] || b.Hi[1] <= b.Lo[1] || b.Hi[2] <= b.Lo[2]
}

// Len returns the number of indices in a box that is not inside out.
func (b Box) Len() int { return (b.Hi[0] - b.Lo[0]) * (b.Hi[1] - b.Lo[1]) * (b.Hi[2] - b.Lo[2]) }

// Has reports whether an index is in b.
func (b *Box) Has(i Index) bool {
	return b.Lo[2] <= i[2] && i[2] < b.Hi[2] && b.Lo[1] <= i[1] && i[1] < b.Hi[1] && b.Lo[0] <= i[0] && i[0] < b.Hi[0]
}

// All returns b's indices, in row-major order.
func (b Box) All() iter.Seq[Index] {
	return func(yield func(Index) bool) {
		for i := b.Lo[0]; i < b.Hi[0]; i++ {
			for j := b.Lo[1]; j < b.Hi[1]; j++ {
				for k := b.Lo[2]; k < b.Hi[2]; k++ {
					if !yield(Index{i, j, k}) {
						return
					}
				}
			}
		}
	}
}

// Meet returns the indices that are in both boxes.
func (b Box) Meet(c Box) Box {
	for k := range b.Lo {
		b.Lo[k] = max(b.Lo[k], c.Lo[k])
		b.Hi[k] = max(min(b.Hi[k], c.Hi[k]), b.Lo[k])
	}
	return b
}

// AppendOutside appends the boxes, at most six, that hold the indices of b which are not in a hole.
func (b Box) AppendOutside(boxes []Box, hole Box) []Box {
	if hole = hole.Meet(b); hole.Empty() {
		hole = Box{b.Lo, b.Lo}
		hole.Hi[1], hole.Hi[2] = b.Hi[1], b.Hi[2]
	}
	for axis := range b.Lo {
		before, after := b, b
		before.Hi[axis], after.Lo[axis] = hole.Lo[axis], hole.Hi[axis]
		for _, part := range [...]Box{before, after} {
			if !part.Empty() {
				boxes = append(boxes, part)
			}
		}
		b.Lo[axis], b.Hi[axis] = hole.Lo[axis], hole.Hi[axis]
	}
	return boxes
}

// A Shape is what is the same about a layout on every rank.
type Shape struct {
	Dims int
	Axes [3]Axis
}

// A Layout is a Shape as seen from one rank.
//
// An element has three numbers. Its flat index is its row-major number in the
// whole array; its offset is its row-major number in its owner's share; its
// position is its number when all shares are laid end to end in rank order.
type Layout struct {
	Shape
	Rank  int
	Size  Index // of the whole
	Count Index // of this rank's share
	Base  int   // the position of this rank's first element

	// Mine is this rank's share if that is one box, and empty otherwise.
	Mine Box

	place Index
	bases []int
	lines [3]line // made with the bases
}

// A line spares Find some divisions, for an axis that has several ranks.
type line struct {
	counts []int // by place
	apart  int   // the ranks of adjacent places
}

// New returns the layout of the given axes, as seen from rank.
func New(rank int, axes ...Axis) *Layout {
	l := &Layout{Rank: rank}
	l.Dims = len(axes)
	l.Axes = [3]Axis{{N: 1, Ranks: 1}, {N: 1, Ranks: 1}, {N: 1, Ranks: 1}}
	copy(l.Axes[3-len(axes):], axes)
	l.place = l.Coord(rank)
	for k, p := range l.place {
		a := &l.Axes[k]
		if a.Ranks == 1 {
			a.Cycle = 0
		}
		l.Size[k], l.Count[k] = a.N, a.Count(p)
		l.Mine.Lo[k], l.Mine.Hi[k] = a.Before(p), a.Before(p+1)
	}
	if !l.Contiguous() {
		l.Mine = Box{}
	}
	l.Base = l.base(l.place)
	return l
}

// Contiguous reports whether every share is one box.
func (l *Layout) Contiguous() bool {
	return l.Axes[0].Cycle == 0 && l.Axes[1].Cycle == 0 && l.Axes[2].Cycle == 0 && l.Listed() == nil
}

// RankOrdered reports whether each rank's indices all come before the next rank's.
// An element's position is then its flat index.
func (l *Layout) RankOrdered() bool {
	slower := 1 // how many indices the earlier axes give one rank
	for _, a := range l.Axes {
		if a.Ranks > 1 && (a.Cycle > 0 || slower > 1 || a.Listing != nil) {
			return false
		}
		slower *= a.Longest()
	}
	return true
}

// Ranks returns the number of ranks.
func (l *Layout) Ranks() int { return l.Axes[0].Ranks * l.Axes[1].Ranks * l.Axes[2].Ranks }

// Len returns the number of elements.
func (l *Layout) Len() int { return l.Size[0] * l.Size[1] * l.Size[2] }

// Share returns the number of elements that this rank holds.
func (l *Layout) Share() int { return l.Count[0] * l.Count[1] * l.Count[2] }

// Local returns the local indices of this rank's part of a box.
func (l *Layout) Local(b Box) (local Box) {
	for k, p := range l.place {
		local.Lo[k], local.Hi[k] = l.Axes[k].Below(p, b.Lo[k]), l.Axes[k].Below(p, b.Hi[k])
	}
	return local
}

// Place returns this rank's Coord.
func (l *Layout) Place() Index { return l.place }

// Whole returns the box of all indices.
func (l *Layout) Whole() Box { return Box{Hi: l.Size} }

// byColumns reports whether ranks are numbered down the columns of their grid, which
// they are if rows are dealt in turn. Block k of the rows then goes to the row of
// the grid that has rank k, which gets block k of a vector.
func (l *Layout) byColumns() bool { return l.Axes[1].Cycle > 0 }

// Coord returns rank's place on each axis.
func (l *Layout) Coord(rank int) Index {
	r1, r2 := l.Axes[1].Ranks, l.Axes[2].Ranks
	if l.byColumns() {
		return Index{0, rank % r1, rank / r1}
	}
	return Index{rank / (r1 * r2), rank / r2 % r1, rank % r2}
}

// RankAt is the inverse of Coord.
func (l *Layout) RankAt(c Index) int {
	if l.byColumns() {
		return c[2]*l.Axes[1].Ranks + c[1]
	}
	return (c[0]*l.Axes[1].Ranks+c[1])*l.Axes[2].Ranks + c[2]
}

// Has reports whether an index is in range.
func (l *Layout) Has(i, j, k int) bool {
	return uint(i) < uint(l.Size[0]) && uint(j) < uint(l.Size[1]) && uint(k) < uint(l.Size[2])
}

// Owner returns the rank that holds an index, and panics if it is out of range.
func (l *Layout) Owner(i, j, k int) int {
	if !l.Has(i, j, k) {
		panic(l.OutOfRange(i, j, k))
	} else if l.Listed() != nil {
		k = l.Resolved(k)
	}
	return l.RankAt(Index{l.Axes[0].Owner(i), l.Axes[1].Owner(j), l.Axes[2].Owner(k)})
}

// Flat returns the flat index of an index.
func (l *Layout) Flat(i, j, k int) int { return (i*l.Size[1]+j)*l.Size[2] + k }

// Unflat is the inverse of Flat.
func (l *Layout) Unflat(flat int) Index {
	return Index{flat / l.Size[2] / l.Size[1], flat / l.Size[2] % l.Size[1], flat % l.Size[2]}
}

// Near returns the offset of an index that lies in Mine.
func (l *Layout) Near(i, j, k int) (offset int, ok bool) {
	m := &l.Mine
	i, j, k = i-m.Lo[0], j-m.Lo[1], k-m.Lo[2]
	ok = uint(i) < uint(m.Hi[0]-m.Lo[0]) && uint(j) < uint(l.Count[1]) && uint(k) < uint(l.Count[2])
	return (i*l.Count[1]+j)*l.Count[2] + k, ok
}

// Position returns the position of an index, and panics if it is out of range. For a layout by owner, see [Listing].
func (l *Layout) Position(i, j, k int) int {
	if l.Dims == 1 && l.Axes[2].Cycle == 0 && l.Has(i, j, k) {
		return k
	}
	_, position := l.Find(i, j, k)
	return position
}

// Find returns the owner of an index too.
func (l *Layout) Find(i, j, k int) (rank, position int) {
	if offset, ok := l.Near(i, j, k); ok {
		return l.Rank, l.Base + offset
	} else if !l.Has(i, j, k) {
		panic(l.OutOfRange(i, j, k))
	}
	bases, index, offset := l.Bases(), Index{i, j, k}, 0
	for axis := 3 - l.Dims; axis < 3; axis++ {
		if line := &l.lines[axis]; line.counts == nil {
			offset = offset*l.Size[axis] + index[axis]
		} else {
			place, local := l.Axes[axis].Locate(index[axis])
			rank, offset = rank+place*line.apart, offset*line.counts[place]+local
		}
	}
	return rank, bases[rank] + offset
}

func (l *Layout) base(c Index) int {
	a := &l.Axes
	if l.byColumns() {
		return a[2].Before(c[2])*a[1].N + a[2].Count(c[2])*a[1].Before(c[1])
	}
	return a[0].Before(c[0])*a[1].N*a[2].N +
		a[0].Count(c[0])*(a[1].Before(c[1])*a[2].N+a[1].Count(c[1])*a[2].Before(c[2]))
}

// Bases returns the position of each rank's first element, and then Len.
func (l *Layout) Bases() []int {
	if l.bases == nil {
		l.tabulate()
	}
	return l.bases
}

func (l *Layout) tabulate() {
	l.bases = make([]int, l.Ranks()+1)
	for r := range l.Ranks() {
		l.bases[r] = l.base(l.Coord(r))
	}
	l.bases[l.Ranks()] = l.Len()
	for axis, a := range l.Axes {
		var next Index
		next[axis] = 1
		for p := 0; a.Ranks > 1 && p < a.Ranks; p++ {
			l.lines[axis] = line{append(l.lines[axis].counts, a.Count(p)), l.RankAt(next)}
		}
	}
}

// Holder returns the rank that holds a position, and its offset there.
func (l *Layout) Holder(position int) (rank, offset int) {
	bases := l.Bases()
	for n := len(bases) - 1; n > 1; n -= n / 2 {
		// Branch-free, since positions are often random.
		rank += n / 2 &^ ((position - bases[rank+n/2]) >> (strconv.IntSize - 1))
	}
	return rank, position - bases[rank]
}

// Format writes an index as the user does.
func (l *Layout) Format(at Index) string {
	if l.Dims == 1 {
		return strconv.Itoa(at[2])
	}
	return "(" + l.join(at, ", ") + ")"
}

func (l *Layout) join(at Index, separator string) string {
	var parts []string
	for _, v := range at[3-l.Dims:] {
		parts = append(parts, strconv.Itoa(v))
	}
	return strings.Join(parts, separator)
}

// OutOfRange returns the panic value for a bad index.
func (l *Layout) OutOfRange(i, j, k int) error {
	return fmt.Errorf("par: index %s out of range with length %s", l.Format(Index{i, j, k}), l.join(l.Size, "x"))
}

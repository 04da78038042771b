// Package interval owns a set of address ranges that can be searched for an
// overlap in logarithmic time. It is a treap whose entries know the highest end
// below them.
package interval

// An Entry is a range's place in a Set. The caller provides it, so that adding
// allocates nothing, and may reuse it once it has been removed.
type Entry[T any] struct {
	Value T

	start, end  uintptr
	serial      uint64 // orders equal starts
	reach       uintptr
	left, right *Entry[T]
}

// A Set holds ranges, which may overlap. The zero value is empty.
type Set[T any] struct {
	root  *Entry[T]
	added uint64
}

// Add puts in the range from start to before end, which is not empty.
func (s *Set[T]) Add(e *Entry[T], start, end uintptr) {
	s.added++
	e.start, e.end, e.serial, e.reach = start, end, s.added, end
	before, after := split(s.root, e)
	s.root = join(join(before, e), after)
}

// Remove takes out an entry that is in s.
func (s *Set[T]) Remove(e *Entry[T]) { s.root = remove(s.root, e) }

// Find returns an entry that overlaps a range that is not empty, or nil.
func (s *Set[T]) Find(start, end uintptr) *Entry[T] {
	e := s.root
	for e != nil && (e.end <= start || end <= e.start) {
		if e.left != nil && e.left.reach > start {
			e = e.left
		} else {
			e = e.right
		}
	}
	return e
}

func (e *Entry[T]) precedes(other *Entry[T]) bool {
	return e.start < other.start || e.start == other.start && e.serial < other.serial
}

// priority scrambles the serial number, as SplitMix64 does.
func (e *Entry[T]) priority() uint64 {
	x := e.serial * 0x9e3779b97f4a7c15
	return (x ^ x>>30) * 0xbf58476d1ce4e5b9
}

// adopt gives e its children, and returns it.
func (e *Entry[T]) adopt(left, right *Entry[T]) *Entry[T] {
	e.left, e.right, e.reach = left, right, e.end
	if left != nil {
		e.reach = max(e.reach, left.reach)
	}
	if right != nil {
		e.reach = max(e.reach, right.reach)
	}
	return e
}

func split[T any](tree, at *Entry[T]) (before, after *Entry[T]) {
	if tree == nil {
		return nil, nil
	}
	if tree.precedes(at) {
		before, after = split(tree.right, at)
		return tree.adopt(tree.left, before), after
	}
	before, after = split(tree.left, at)
	return before, tree.adopt(after, tree.right)
}

func join[T any](before, after *Entry[T]) *Entry[T] {
	switch {
	case before == nil:
		return after
	case after == nil:
		return before
	case before.priority() > after.priority():
		return before.adopt(before.left, join(before.right, after))
	}
	return after.adopt(join(before, after.left), after.right)
}

func remove[T any](tree, e *Entry[T]) *Entry[T] {
	switch {
	case tree == e:
		rest := join(e.left, e.right)
		e.left, e.right = nil, nil
		return rest
	case e.precedes(tree):
		return tree.adopt(remove(tree.left, e), tree.right)
	}
	return tree.adopt(tree.left, remove(tree.right, e))
}

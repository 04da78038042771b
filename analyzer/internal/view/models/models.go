// Package models restates the simple loops of packages slices and sort, with
// the same names, type parameters and order of callbacks. The analyzer inlines
// them where a callback touches distributed data.
package models

// Search models sort.Search.
func Search(n int, holds func(int) bool) int {
	lo, hi := 0, n
	for lo < hi {
		if mid := lo + (hi-lo)/2; holds(mid) {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	return lo
}

// Find models sort.Find.
func Find(n int, compare func(int) int) (int, bool) {
	at := Search(n, func(k int) bool { return compare(k) <= 0 })
	return at, at < n && compare(at) == 0
}

// BinarySearchFunc models slices.BinarySearchFunc.
func BinarySearchFunc[S ~[]E, E, T any](items S, target T, compare func(E, T) int) (int, bool) {
	return Find(len(items), func(k int) int {
		if order := compare(items[k], target); order < 0 {
			return 1
		} else if order > 0 {
			return -1
		}
		return 0
	})
}

// IndexFunc models slices.IndexFunc.
func IndexFunc[S ~[]E, E any](items S, holds func(E) bool) int {
	for k, item := range items {
		if holds(item) {
			return k
		}
	}
	return -1
}

// ContainsFunc models slices.ContainsFunc.
func ContainsFunc[S ~[]E, E any](items S, holds func(E) bool) bool {
	return IndexFunc(items, holds) >= 0
}

// EqualFunc models slices.EqualFunc.
func EqualFunc[S1 ~[]E1, S2 ~[]E2, E1, E2 any](left S1, right S2, equal func(E1, E2) bool) bool {
	same := len(left) == len(right)
	for k := 0; same && k < len(left); k++ {
		same = equal(left[k], right[k])
	}
	return same
}

// MinFunc models slices.MinFunc.
func MinFunc[S ~[]E, E any](items S, compare func(a, b E) int) E {
	if len(items) == 0 {
		panic("slices.MinFunc: empty list")
	}
	best := items[0]
	for _, item := range items[1:] {
		if compare(item, best) < 0 {
			best = item
		}
	}
	return best
}

// MaxFunc models slices.MaxFunc.
func MaxFunc[S ~[]E, E any](items S, compare func(a, b E) int) E {
	if len(items) == 0 {
		panic("slices.MaxFunc: empty list")
	}
	best := items[0]
	for _, item := range items[1:] {
		if compare(item, best) > 0 {
			best = item
		}
	}
	return best
}

// Values models slices.Values.
func Values[S ~[]E, E any](items S) func(func(E) bool) {
	return func(yield func(E) bool) {
		for _, item := range items {
			if !yield(item) {
				return
			}
		}
	}
}

// All models slices.All.
func All[S ~[]E, E any](items S) func(func(int, E) bool) {
	return func(yield func(int, E) bool) {
		for k, item := range items {
			if !yield(k, item) {
				return
			}
		}
	}
}

// Backward models slices.Backward.
func Backward[S ~[]E, E any](items S) func(func(int, E) bool) {
	return func(yield func(int, E) bool) {
		for back := range items {
			if k := len(items) - 1 - back; !yield(k, items[k]) {
				return
			}
		}
	}
}

// Collect models slices.Collect.
func Collect[E any](items func(func(E) bool)) (all []E) {
	for item := range items {
		all = append(all, item)
	}
	return all
}

// IsSortedFunc models slices.IsSortedFunc.
func IsSortedFunc[S ~[]E, E any](items S, compare func(a, b E) int) bool {
	sorted := true
	for k := len(items) - 1; sorted && k > 0; k-- {
		sorted = compare(items[k], items[k-1]) >= 0
	}
	return sorted
}

// DeleteFunc models slices.DeleteFunc.
func DeleteFunc[S ~[]E, E any](items S, drop func(E) bool) S {
	kept := 0
	for k, item := range items {
		if !drop(item) {
			if kept < k {
				items[kept] = item
			}
			kept++
		}
	}
	clear(items[kept:])
	return items[:kept]
}

// Package reduce folds the values that threads put into a reducer, so that the result
// does not depend on which rank had which.
//
// Each rank has a [Fold]. It adds its own values, merges in what the other ranks have,
// and commits that to its total:
//
//	f := reduce.Max[int]()
//	f.Add(element.ItemsOf([]int{3, 9}))
//	f.Merge(other.Bytes(), false) // the caller carries the bytes between ranks
//	f.Commit()
//	f.Take(unsafe.Pointer(&greatest))
//
// Sums of floats are exact until they are taken, both a single [Sum] and a [Vector] of
// them. [ArgMin] and [ArgMax] break ties by index.
//
// The package does no I/O and takes no lock.
package reduce

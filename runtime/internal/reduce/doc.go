// Package reduce folds the values that threads put into a reducer, so that the result
// does not depend on which rank had which.
//
// Each rank has a [Set], and each [Reducer] in it a [Fold]:
//
//	r := reduce.NewReducer[int](set, id, reduce.Max[int]())
//	set.BeginBlock(site, true)
//	// ... threads append to *r.Batch ...
//	set.EndBlock()
//	set.Settle() // set.Round carries each rank's Encode to another's Merge
//	greatest := r.Take()
//
// Sums of floats are exact until they are taken, both a single [Sum] and a [Vector] of
// them. An [Extremum] breaks ties by index.
//
// The package does no I/O and takes no lock.
package reduce

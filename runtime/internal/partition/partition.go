// Package partition chooses an owner for each of many items, from their coordinates or from the edges between them,
// so that all ranks get about as many and neighbours mostly share a rank.
//
// The items are dealt in contiguous shares: a rank has those from starts[Rank()] up to starts[Rank()+1].
// No rank learns of all of them. The package does no I/O but through a [Group], and the same input gives the same owners.
package partition

import "sort"

// A Group is the ranks of a job. All of them make the same calls.
type Group interface {
	Rank() int
	Size() int
	// Exchange gives out[p] to rank p, for each p that has any bytes, and returns what each rank has given this one
	// (8-byte aligned). It costs a message for each part that is not empty, and about log2(Size) small ones.
	Exchange(out [][]byte) (in [][]byte)
	// Combine replaces values, on every rank, by op over all ranks, element by element.
	// It costs log2(Size) messages of that length for each rank.
	Combine(values []int64, op func(a, b int64) int64)
}

func add(a, b int64) int64   { return a + b }
func least(a, b int64) int64 { return min(a, b) }

// holder returns the rank whose share has the item.
func holder(starts []int, item int) int { return sort.SearchInts(starts, item+1) - 1 }

// hash stands in for a random number that any rank can draw for any item. It is one-to-one in item.
func hash(item, salt int) uint64 {
	x := uint64(item)*0x9e3779b97f4a7c15 + uint64(salt+1)*0xd1b54a32d192ed03
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

package par

import (
	"cmp"

	"github.com/commopt/commopt/runtime/internal/sorting"
)

// Sort puts the elements in ascending order. It is [SortBy] with each element as its
// own key, but quicker. It must be called outside blocks.
//
// A rank needs a second share of memory, or as much as for SortBy if there is a NaN or a -0.
// Integers of 1 or 2 bytes, or in a narrow range, are only counted, and only the counts travel. A
// range is narrow if its counts, at 4 bytes each, take at most half as much memory as an average
// share.
func Sort[T Ordered](a *Array[T]) { sorting.Plain(a.store) }

// SortBy puts the elements in ascending order of their keys, and keeps the order of
// those whose keys are equal. As in [cmp.Compare], NaNs come first, and -0 is equal to +0.
//
// It must be called outside blocks. It calls key once for each element, on any
// rank, and key must not use distributed data.
//
// To sort by two keys, sort by the less important one first.
//
// The array may have any layout. With Block or Cuts an element travels at most once; any other
// layout is copied to a Block and back. A rank needs a second share of memory, and 16 bytes for
// each element. With keys that are strings it needs 64 bytes for each element instead, and the keys
// twice.
func SortBy[T any, K cmp.Ordered](a *Array[T], key func(T) K) { sorting.By(a.store, key) }

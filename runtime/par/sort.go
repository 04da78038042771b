package par

import (
	"cmp"

	"github.com/commopt/commopt/runtime/internal/sorting"
)

// Sort puts the elements in ascending order. It is [SortBy] with each element as its
// own key, but quicker. It must be called outside blocks.
func Sort[T Ordered](a *Array[T]) { sorting.Plain(a.store) }

// SortBy puts the elements in ascending order of their keys, and keeps the order of
// those whose keys are equal. As in [cmp.Compare], NaNs come first, and -0 is equal to +0.
//
// It must be called outside blocks. It calls key once for each element, on any
// rank, and key must not use distributed data.
func SortBy[T any, K cmp.Ordered](a *Array[T], key func(T) K) { sorting.By(a.store, key) }

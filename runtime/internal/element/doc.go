// Package element stores and moves the elements of arrays without knowing their Go type.
//
// Go compiles generic code anew in every package that uses it, which for the whole
// runtime would take seconds. So a slice is handed in as [Items], a [Type] says how
// large its elements are, and functions that name much generic code are kept from
// being inlined:
//
//	t := element.Plain(8)
//	to := t.Make(2)
//	t.Copy(to, 0, element.ItemsOf([]float64{1, 2, 3}), 1, 2)
//	element.As[float64](to) // [2 3]
//
// A [Shard] is what one rank holds of an array. A [Selection] names elements to read
// from one, and a [Scatter] values to write to one. [Pooled] and [PooledItems] take their
// memory from the pool of message buffers.
//
// The package does no I/O and takes no lock.
package element

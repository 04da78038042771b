// Package schedule works out which elements a rank's threads read from which other
// ranks, and where the threads then find them.
//
// A [Route] lists what a rank sends and the parts that it receives, and a [Table] is
// the memory that those parts fill. There are two ways to a route.
//
// For indices in closed form, such as a.Get(i-1), every rank computes its own with
// [ClosedRoute]. The table then holds lattices of each owner's elements, and
// [Route.Locate] finds them, or those of the rank's shard, by arithmetic.
//
// For other indices, such as a.Get(column[k]), an inspector records the positions in
// an [Inspection]. That finds the [Demand], which is the distinct positions in order,
// and gives each read its slot in the table:
//
//	positions  7 2 7 9
//	demand     2 7 9
//	slots      1 0 1 2
//
// [Demand.Request] makes the message for each owner, who reads it with [SelectionIn].
// Once the table is filled, a [Gathered] has the slots and the values. It stages
// scattered reads of a large table through the cache, and sums the rows of a sparse
// product four at a time as [Dots]. A [Method] says whether the table is the array itself, in shared
// memory, and a [Trial] whether staging pays.
//
// A pushed table and the share can be put together in a [Dense] box.
//
// [PackFor] and [UnpackFrom] copy a whole array from one layout to another.
//
// The package does no I/O and takes no lock: the caller sends the messages.
package schedule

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
// # Closed routes
//
// A rank finds its peers by halving the grid of ranks, so planning takes time for their number, and
// not for the size of the array or the job. There are three exceptions. A block-cyclic layout costs
// time for each block, unless the read is a stencil on a line. A diagonal costs time for each
// remote element. On a cyclic axis, an index that is more than a shift costs time for each rank on
// that axis.
//
// A broadcast is passed down a tree of four branches. In a push of more than 32 MB, parts of more
// than 8 MB travel in pieces of 1 to 2 MB, and arrive before the loop starts.
//
// A Dense box may be at most four times as large as what is in it. A stencil along a block-cyclic
// axis of more than four ranks exceeds that, and looks up its elements one by one.
//
// # Requests and schedules
//
// A request lists its elements as 32-bit offsets, as a bitmap or as a range, whichever is shortest.
// Scattered reads of a large array ask for all of a stretch of which they need seven eighths.
//
// An arc keeps several schedules on a [Shelf], so that swapped arrays, colours and multigrid levels
// do not evict each other. It starts with room for four. When that is full the ranks vote, at the
// cost of a fence, and the room doubles if twice the present schedules fit each rank's [Allowance].
// Past 16, room is made only for a key that has been dropped before, and for at most 512.
//
// # Staging
//
// Reads that jump about in more than 2 MB of replies may be staged. The replies are dealt, in
// order, to strips of 16,384 reads, or twice that for a long array, and each strip is loaded just
// before the loop needs it. Two passes that stay in the cache can beat one that waits for memory at
// every read, but they lose where the whole table stays in a quick cache. So each rank times both
// ways, and changes whenever the present way has lost as much time to the other as one use takes.
// Replies that come by message from an array of more than 48 MB are staged without a trial. Staging
// takes elements of 1, 2, 4, 8, 12 or 16 bytes, and at most 1<<27 distinct ones.
//
// # Sparse products
//
// If a loop needs only one field of a row's entries besides the index, the schedule keeps that
// field beside the slots. From the second use of its slots on, Dots sums four rows of about the
// same length at once, each in its own order. It packs each 256 rows so that less comes from
// memory: columns that lie close together take 16 bits, four rows that read adjacent elements keep
// one column for all four, and values that mostly repeat are kept once.
//
// The package does no I/O and takes no lock: the caller sends the messages.
package schedule

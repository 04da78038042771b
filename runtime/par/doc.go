// Package par is the language of commopt: parallel blocks over distributed arrays, written as if
// memory were shared. A program gives the same bits on any number of ranks.
//
//	par.Main(func(w *par.World) error {
//		d := par.Block(w, n)
//		u := par.NewArray[float64](d)
//		par.For(d.Slice(1, n-1), func(i int) {
//			u.Set(i, (u.Get(i-1)+u.Get(i+1))/2)
//		})
//		w.Printf("%v\n", u.Get(n/2))
//		return nil
//	})
//
// This is ordinary Go, and the go command runs it. The commopt command runs it faster, by compiling
// each block into loops and messages.
//
// # Ranks and collective calls
//
// A job has one or more ranks, and each runs the whole body that is given to [Main] or [Run].
// Outside blocks, every call that makes or touches distributed data is collective: all ranks make
// it, in the same order and with the same arguments. That includes [Array.Get] and [Array.Set].
//
// # Domains and data
//
// A [Domain] is a set of indices, each with the rank that owns it. [Block] deals them in contiguous
// shares; [Cyclic], [Cuts], [Product] and [ByOwner] are other layouts. The layout affects speed,
// and never a result.
//
// An [Array] has an element for each index of a domain, and [Lists] a row of elements. A [Table] is
// a hash table. An element may be of any type that holds no pointer: a number, a bool, or an array
// or struct of those. All of these are garbage-collected, and so are reducers.
//
// # Blocks
//
// A block is a call of [For] or the like. It runs one thread for each index, on the rank that owns
// the index, and any thread may read or update any element. A block holds no other block and no
// collective call.
//
// The threads run in phases, which end at [World.Sync] and at the end of the block. In a phase, a
// thread reads the values that the phase began with, changed only by its own updates. When the
// phase ends, all updates take effect in order of thread index. So threads cannot race on an
// element.
//
// Threads may read the variables that they capture, but must not write Go memory that another
// thread uses. To get a result out of a block, store it in an array or put it into a [Reducer].
//
// docs/reference/rules.md has the full rules.
package par

// Package update keeps the changes that threads make to an array during a phase, and
// applies them as if the threads had run in order.
//
// Each shard has a [Store]. A phase goes through it like this:
//
//	s.Log(thread, position, Add) // for each update, or Post to an Outbox
//	out := s.Divide(nil)         // a Message for each other owner; the caller sends them
//	s.Apply(version, received)   // this rank's updates, and those of the others
//	s.EndPhase()
//
// The log takes any update, with the number of its thread, and the owner merges the
// logs by that number. [Store.Replay] shows a thread its own updates meanwhile.
//
// An [Outbox] is quicker, where no thread reads its own updates. It updates in place
// the elements that no other rank does, and writes an update that needs no thread
// number straight into its owner's message. Integer additions, minima and maxima
// commute, so many of them are first combined in a cell for each element, and small
// counts in tallies of one byte.
//
// If the indices have closed forms, each rank works out a box of its shard that only its own
// threads update. The rest is the seam. In
//
//	par.Add(v.At(i), f)
//	par.Add(v.At(i+1), -f)
//
// the seam is the first element of each shard. Updates that commute are made in place in all of the
// shard, and on one rank there is no seam. Any other update needs no thread number if all are of
// one kind, and they commute or each rank's threads come before the next rank's.
//
// A cyclic layout has no such box, so a flux goes through layers there. They take up to 32 Adds, at
// the thread's index plus shared numbers, in an array that is dealt as the threads are.
//
// Updates are combined in cells only if the rank's threads or updates are at least an eighth of the
// array's elements.
//
// The package does no I/O and takes no lock.
package update

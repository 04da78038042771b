// Package sweep works out where a rank's threads find the elements that they reach in
// closed form, so that a loop needs only a start and some steps for each access.
//
// A [Plan] cuts the threads into tiles, over each of which every read moves linearly through
// one piece of memory: the rank's shard, the table of what it has received, or a replica that is
// put together from both. A [Sweep] goes through the tiles a run of threads at a time.
// A wrapped stencil on one rank has three tiles for each axis, whatever its size:
//
//	threads         0      1 .. n-2    n-1
//	u[(i+n-1)%n]   n-1     0 .. n-3    n-2
//
// A [View] does the same for elements that belong to one thread each, such as its row, and
// which it may update in place.
//
// A [Trial] decides whether a loop takes its vectors.
//
// Plans and views are planned by arithmetic on boxes. The package does no I/O and takes no lock.
package sweep

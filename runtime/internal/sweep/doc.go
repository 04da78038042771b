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
// Tiles that need nothing remote go first. In a tile, every read is an index into memory:
//
//	u.Get(i, (j+1)%n)   uLane[k]                    a lane: a slice with no bound to check
//	u.Get(j, i)         uLane[k]                    after a tile that fits the cache is copied
//	u.Get(i, 2*j)       uWindow[uOrigin+k*uStep]    a window
//	u.Get(i/2, j/2)     uWindow[at+j/2]
//
// A window that all rows of threads read alike, as in a matrix product, is copied 32 columns at a
// time, so that it stays in the cache. The threads that are left, such as those whose index may be
// out of range, run a second copy of the loop that checks each index.
//
// A [View] does the same for elements that belong to one thread each, such as its row, and
// which it may update in place.
//
// A [Trial] decides whether a loop takes its vectors.
//
// Plans and views are planned by arithmetic on boxes. The package does no I/O and takes no lock.
package sweep

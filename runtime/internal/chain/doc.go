// Package chain runs consecutive blocks as one, where they reach their elements in closed form.
//
// Between the statements that the optimizer has marked with a [Hold], blocks are put off. Each is a
// link, and is first run with no threads, to learn which arrays it reads and writes, and how far from
// its threads. The chain is then run in two stages:
//
//	link 3        |    ###########    |        # ahead, tile by tile
//	link 2        |..#############..  |        . afterwards, link by link
//	link 1        |.###############.  |
//	              a rank's share
//
// The interior of a link is the threads that depend on no other rank. The interiors are cut into
// tiles, each link's a little behind those of the links that it depends on, so that a tile stays in the
// cache through all of them. Then each link runs as an ordinary block, with a hole in its threads.
// No message changes, so each rank may cut and tile its chains as it likes.
//
// Over a slow link, waiting for a halo can take longer than a step. The ranks then work in an
// episode: on copies of their shares with wide margins, which they fill in one exchange and then compute too.
// What they do there follows from the blocks alone, so they agree without a message. A block that sets the
// boundary of a grid from threads over a line is an edge, and runs there as it was written.
//
// # Tiles
//
// A chain has at most 96 links. It is cut where the last would lag by more than 24 elements in 2-D,
// 12 in 3-D, or a sixth of a share. Tiles have one of two sizes, which fit the second and the third
// level of the cache; a rank times both and keeps the faster. A block that sets a boundary runs in
// the tiles if its domain is a slice of the array's, and otherwise the tiles keep clear of what it
// touches.
//
// A rank runs ahead only if that needs no fence, and never in the shadow of an array that others
// read in place. If a thread fails, the links before its own are completed first, so the failure is
// one that the program would have met first.
//
// # Episodes
//
// Episodes are used only between hosts, or over TCP or MPI. After eight blocks the ranks time their
// link, and later their steps, with fences that the statistics leave out. They agree on the width
// that costs least, up to 64 elements. A rank's copies take at most 32 MB; with more, its steps are
// long enough to hide an ordinary halo.
//
// A block in an episode makes no version. Its arrays get one when the copies go back into the
// shares, before the next call that needs them. A thread that runs in a margin puts nothing into a
// reducer, and only its owner reports its failure.
//
// A clock, printing, an update of one element and Take leave an episode alone, and any other
// collective call ends it. Where episodes keep ending early, they are tried less and less often.
//
// Each rank that has some of an edge runs all its threads, and keeps what falls on its part. So
// each update of an edge may depend only on elements at fixed distances from it, and on arrays of
// fewer dimensions that take at most 1 MB. What its threads read must not decide whether they fail,
// and they must not Put. Any other block whose threads are not laid out as its arrays are ends the
// episode.
package chain

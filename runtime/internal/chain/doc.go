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
package chain

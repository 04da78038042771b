package comm

import (
	"encoding/binary"

	"github.com/commopt/commopt/runtime/internal/node"
)

// Gather and Scatter pass bundles along a binomial tree. A bundle is the blocks
// of a subtree, each after its length, so only the root needs to know counts.
const lengthBytes = 8

func appendBlock(bundle, block []byte) []byte {
	return append(binary.LittleEndian.AppendUint64(bundle, uint64(len(block))), block...)
}

func cutBlock(bundle []byte) (block, rest []byte) {
	end := lengthBytes + binary.LittleEndian.Uint64(bundle)
	return bundle[lengthBytes:end], bundle[end:]
}

// Gather puts every rank's send, which must be equally long, into root's recv
// in rank order. The others' recv is not used.
func Gather[T any](c *Comm, send, recv []T, root int) error {
	call := begin[T](c, gatherKind)
	var all shares
	if c.rank == root {
		all = evenShares(&call, "recv", recv, len(send))
	}
	return call.gather(bytesOf(send), all, root)
}

// Gatherv is a Gather in which rank r sends counts[r] elements. Only root's
// counts is used.
func Gatherv[T any](c *Comm, send, recv []T, counts []int, root int) error {
	call := begin[T](c, gatherKind)
	var all shares
	if c.rank == root {
		all = unevenShares(&call, "recv", recv, counts)
	}
	return call.gather(bytesOf(send), all, root)
}

func (c *collective) gather(mine []byte, all shares, root int) error {
	c.checkRoot(root)
	if c.reclaim(mine, all.data); c.err != nil {
		return c.err
	}
	span, ahead := c.span(root)
	bundles, size := make([]*node.Buffer, 0, 32), lengthBytes+len(mine)
	for child := 1; child < span && child <= ahead; child *= 2 {
		bundle := c.receiveSized(c.shifted(child))
		if bundle == nil {
			return c.err
		}
		bundles, size = append(bundles, bundle), size+len(bundle.Bytes)
	}
	if c.rank == root {
		c.store(all.block(root), mine, root)
		rank := root
		for _, bundle := range bundles {
			for rest := bundle.Bytes; len(rest) > 0; {
				var block []byte
				block, rest = cutBlock(rest)
				rank = (rank + 1) % c.size
				c.store(all.block(rank), block, rank)
			}
			bundle.Release()
		}
		return c.err
	}
	joined := node.NewBuffer(size)
	joined.Bytes = appendBlock(joined.Bytes[:0], mine)
	for _, bundle := range bundles {
		joined.Bytes = append(joined.Bytes, bundle.Bytes...)
		bundle.Release()
	}
	c.send(joined.Bytes, c.shifted(-span))
	c.release(joined)
	return c.err
}

// store copies a rank's block to its place, which it must fill.
func (c *collective) store(place, block []byte, from int) {
	c.checkCount(from, len(block), len(place))
	copy(place, block)
}

// Scatter cuts root's send into equal blocks, and puts block r into rank r's
// recv. The others' send is not used.
func Scatter[T any](c *Comm, send, recv []T, root int) error {
	call := begin[T](c, scatterKind)
	var all shares
	if c.rank == root {
		all = evenShares(&call, "send", send, len(recv))
	}
	return call.scatter(all, bytesOf(recv), root)
}

// Scatterv is a Scatter in which rank r receives counts[r] elements. Only
// root's counts is used.
func Scatterv[T any](c *Comm, send []T, counts []int, recv []T, root int) error {
	call := begin[T](c, scatterKind)
	var all shares
	if c.rank == root {
		all = unevenShares(&call, "send", send, counts)
	}
	return call.scatter(all, bytesOf(recv), root)
}

func (c *collective) scatter(all shares, mine []byte, root int) error {
	c.checkRoot(root)
	if c.reclaim(all.data, mine); c.err != nil {
		return c.err
	}
	span, ahead := c.span(root)
	var bundle *node.Buffer
	if c.rank == root {
		bundle = node.NewBuffer(len(all.data) + c.size*lengthBytes)
		bundle.Bytes = bundle.Bytes[:0]
		for place := range c.size {
			bundle.Bytes = appendBlock(bundle.Bytes, all.block(c.shifted(place)))
		}
	} else if bundle = c.receiveSized(c.shifted(-span)); bundle == nil {
		return c.err
	}
	kept := bundle.Bytes
	for child := span / 2; child > 0; child /= 2 {
		if child <= ahead {
			theirs := kept
			for range child {
				_, theirs = cutBlock(theirs)
			}
			c.send(theirs, c.shifted(child))
			kept = kept[:len(kept)-len(theirs)]
		}
	}
	block, _ := cutBlock(kept)
	c.store(mine, block, root)
	c.release(bundle)
	return c.err
}

// Allgather is a Gather to every rank.
func Allgather[T any](c *Comm, send, recv []T) error {
	call := begin[T](c, allgatherKind)
	return call.allgather(bytesOf(send), evenShares(&call, "recv", recv, len(send)))
}

// Allgatherv is an Allgather in which rank r sends counts[r] elements. Every
// rank passes the same counts.
func Allgatherv[T any](c *Comm, send, recv []T, counts []int) error {
	call := begin[T](c, allgatherKind)
	return call.allgather(bytesOf(send), unevenShares(&call, "recv", recv, counts))
}

// allgather doubles, in each step, the run of blocks that a rank has from its
// own onwards. A run that wraps past the last rank travels as two messages.
func (c *collective) allgather(mine []byte, all shares) error {
	if c.reclaim(mine, all.data); c.err != nil {
		return c.err
	}
	c.store(all.block(c.rank), mine, c.rank)
	pieces := func(first, count int) [2][]byte {
		return [2][]byte{all.blocks(first, min(first+count, c.size)), all.blocks(0, max(0, first+count-c.size))}
	}
	for have := 1; have < c.size; have *= 2 {
		to, from, count := c.shifted(-have), c.shifted(have), min(have, c.size-have)
		out, in := pieces(c.rank, count), pieces(from, count)
		var wrappedOut, wrappedIn, sent, received node.Request
		c.startSend(&sent, out[0], to)
		c.startReceive(&received, in[0], from)
		if c.rank+count > c.size {
			c.startSend(&wrappedOut, out[1], to)
		}
		if from+count > c.size {
			c.startReceive(&wrappedIn, in[1], from)
		}
		c.finish(&sent)
		c.finish(&wrappedOut)
		c.finishReceive(&received, in[0], from)
		c.finishReceive(&wrappedIn, in[1], from)
	}
	return c.err
}

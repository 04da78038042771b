package comm

import "github.com/commopt/commopt/runtime/internal/node"

// relayBytes is the largest block that Alltoall relays in a logarithmic number
// of steps. A larger one costs more to forward than to send in its own message.
const relayBytes = 256

// Alltoall cuts send and recv into equal blocks, one per rank. Block j of rank
// i's send becomes block i of rank j's recv.
//
// Blocks of up to 256 bytes are relayed in log N steps. Larger ones travel in one step, with a
// message each, as in [Alltoallv].
func Alltoall[T any](c *Comm, send, recv []T) error {
	count := len(send) / c.size
	kind := alltoallKind
	if len(bytesOf(send[:count])) > relayBytes {
		kind = directAlltoallKind
	}
	call := begin[T](c, kind)
	if len(send)%c.size != 0 {
		call.fail("send has %d elements, which %d ranks cannot share equally", len(send), c.size)
	}
	out, in := evenShares(&call, "send", send, count), evenShares(&call, "recv", recv, count)
	if kind == alltoallKind {
		return call.relay(out, in)
	}
	return call.exchangeAll(out, in)
}

// Alltoallv is an Alltoall in which a rank sends sendCounts[r] elements to rank
// r, and receives recvCounts[r] from it. Empty blocks cost no message.
func Alltoallv[T any](c *Comm, send []T, sendCounts []int, recv []T, recvCounts []int) error {
	call := begin[T](c, directAlltoallKind)
	return call.exchangeAll(unevenShares(&call, "send", send, sendCounts), unevenShares(&call, "recv", recv, recvCounts))
}

// exchangeAll starts every transfer at once, and takes one step.
func (c *collective) exchangeAll(out, in shares) error {
	if c.reclaim(out.data, in.data); c.err != nil {
		return c.err
	}
	out.data = apart(out.data, in.data)
	c.store(in.block(c.rank), out.block(c.rank), c.rank)
	transfers := make([]struct{ sent, received node.Request }, c.size)
	for distance := 1; distance < c.size; distance++ {
		to, from := c.shifted(distance), c.shifted(-distance)
		if block := in.block(from); len(block) > 0 {
			c.startReceive(&transfers[from].received, block, from)
		}
		if block := out.block(to); len(block) > 0 {
			c.startSend(&transfers[to].sent, block, to)
		}
	}
	for distance := 1; distance < c.size; distance++ {
		peer := c.shifted(-distance)
		c.finishReceive(&transfers[peer].received, in.block(peer), peer)
		c.finish(&transfers[peer].sent)
	}
	return c.err
}

// relay is Bruck's algorithm: a block that has to go d ranks ahead moves in the
// steps for the bits of d. All along it is kept where the block from d ranks
// behind belongs, which is what it is when it arrives.
func (c *collective) relay(out, in shares) error {
	if c.reclaim(out.data, in.data); c.err != nil {
		return c.err
	}
	out.data = apart(out.data, in.data)
	slot := func(d int) []byte { return in.block(c.shifted(-d)) }
	for d := range c.size {
		copy(slot(d), out.block(c.shifted(d)))
	}
	leaving, coming := node.NewBuffer(len(in.data)), node.NewBuffer(len(in.data))
	for bit := 1; bit < c.size; bit *= 2 {
		packed := leaving.Bytes[:0]
		for d := bit; d < c.size; d = (d + 1) | bit {
			packed = append(packed, slot(d)...)
		}
		rest := coming.Bytes[:len(packed)]
		c.exchange(packed, c.shifted(bit), rest, c.shifted(-bit))
		for d := bit; d < c.size && c.err == nil; d = (d + 1) | bit {
			rest = rest[copy(slot(d), rest):]
		}
	}
	c.release(leaving)
	c.release(coming)
	return c.err
}

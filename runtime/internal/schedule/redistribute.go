package schedule

import (
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A copy between two layouts sends no indices: both ends go through their elements in row-major order.

// Overlaps returns how many of this rank's elements in one layout each other rank holds in another.
func Overlaps(own, other *layout.Layout) []int {
	counts := make([]int, own.Ranks())
	eachStretch(own, other, func(peer, _, _, n int) { counts[peer] += n })
	counts[own.Rank] = 0
	return counts
}

// PackFor copies the elements that stay on this rank. It returns, by rank, a message of
// those that go there, if any do, after a header of so many bytes that the caller fills in.
func PackFor(to, from *element.Shard, header int) []*buffer.Buffer {
	t, messages, streams := to.Type, make([]*buffer.Buffer, to.Ranks()), make([]element.Items, to.Ranks())
	for peer, n := range Overlaps(from.Layout, to.Layout) {
		if n > 0 {
			b, payload := element.WithHeader[byte](header, n*t.Size)
			messages[peer], streams[peer] = b, t.View(payload, n)
		}
	}
	eachStretch(from.Layout, to.Layout, func(peer, here, there, n int) {
		if peer == to.Rank {
			t.Copy(to.Data, there, from.Data, here, n)
		} else {
			t.Copy(streams[peer], 0, from.Data, here, n)
			streams[peer] = t.From(streams[peer], n)
		}
	})
	return messages
}

// UnpackFrom takes over the messages that the other ranks' PackFor made for this one.
func UnpackFrom(to *element.Shard, from *layout.Layout, messages []*buffer.Buffer, header int) {
	t, used := to.Type, make([]int, len(messages))
	eachStretch(to.Layout, from, func(peer, here, _, n int) {
		if peer != to.Rank {
			t.Copy(to.Data, here, t.View(messages[peer].Bytes[header:], used[peer]+n), used[peer], n)
			used[peer] += n
		}
	})
	for _, b := range messages {
		b.Release()
	}
}

// eachStretch cuts this rank's elements into stretches that are adjacent in
// another layout too, and gives their owner in that and their offsets in both.
func eachStretch(own, other *layout.Layout, visit func(peer, here, there, n int)) {
	for _, r := range own.Runs(nil, own.Rank, own.Whole()) {
		holder := func(k int) (rank, offset int) {
			return other.Holder(other.Position(r.First[0], r.First[1], r.First[2]+k*r.Step))
		}
		for k := 0; k < r.N; {
			peer, there := holder(k)
			// If the ends of n consecutive indices are n-1 apart in a shard, it has all between.
			n := 1
			for r.Step == 1 && k+n < r.N {
				longer := min(2*n, r.N-k)
				if rank, offset := holder(k + longer - 1); rank != peer || offset != there+longer-1 {
					break
				}
				n = longer
			}
			visit(peer, r.Offset+k, there, n)
			k += n
		}
	}
}

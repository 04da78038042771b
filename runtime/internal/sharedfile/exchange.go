package sharedfile

import (
	"cmp"
	"slices"
)

// An extent tells the other ranks of a fragment.
type extent struct {
	at          int64
	bytes, rank int
}

// A block is one whose fragments are being put together.
type block struct {
	bytes  int // of all its fragments
	writer int
	parts  []fragment // on the writer
}

// exchange writes the blocks whose fragments are all there. The last exchange
// also writes the file's last block, which is short.
func (f *File) exchange(last bool) error {
	own := make([]extent, len(f.held))
	for k, h := range f.held {
		own[k] = extent{h.at, len(h.data), f.rank}
	}
	extents, err := f.gather(own)
	if err != nil {
		return err
	}
	blocks := assign(extents, f.size, last)

	var kept, given []fragment
	leaving := make([][]fragment, f.size)
	for _, h := range f.held {
		if b := blocks[h.at/blockBytes]; b == nil {
			kept = append(kept, h)
		} else if b.writer == f.rank {
			b.parts, given = append(b.parts, h), append(given, h)
		} else {
			leaving[b.writer], given = append(leaving[b.writer], h), append(given, h)
		}
	}
	coming, err := f.trade(leaving, slices.DeleteFunc(extents, func(e extent) bool {
		b := blocks[e.at/blockBytes]
		return b == nil || b.writer != f.rank || e.rank == f.rank
	}))
	if err != nil {
		return err
	}
	for _, h := range coming {
		b := blocks[h.at/blockBytes]
		b.parts = append(b.parts, h)
	}
	for number, b := range blocks {
		if b.writer == f.rank {
			f.assemble(b, number*blockBytes)
		}
	}
	for _, h := range given {
		f.recycle(h.data)
	}
	f.held = kept
	return nil
}

func (f *File) assemble(b *block, at int64) {
	data := f.buffer()[:b.bytes]
	for _, h := range b.parts {
		copy(data[h.at-at:], h.data)
	}
	f.store(data, at)
	f.recycle(data)
}

// assign returns the blocks that can be written, by number. The writer of each is
// a rank that has a part of it: the least busy, and then the one with the largest.
func assign(extents []extent, ranks int, last bool) map[int64]*block {
	blocks, busy := make(map[int64]*block), make([]int, ranks)
	rest := slices.SortedFunc(slices.Values(extents), func(a, b extent) int { return cmp.Compare(a.at, b.at) })
	for len(rest) > 0 {
		number, best, bytes := rest[0].at/blockBytes, rest[0], 0
		for ; len(rest) > 0 && rest[0].at/blockBytes == number; rest = rest[1:] {
			if bytes += rest[0].bytes; cmp.Or(busy[rest[0].rank]-busy[best.rank], best.bytes-rest[0].bytes) < 0 {
				best = rest[0]
			}
		}
		if int64(bytes) == blockBytes || last {
			blocks[number] = &block{bytes: bytes, writer: best.rank}
			busy[best.rank]++
		}
	}
	return blocks
}

package partition

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// exchange gives out[p] to rank p, and returns what each rank has given this one.
// Each list is a run of records with the given number of fields.
func exchange(g Group, fields int, out [][]int) [][]int {
	packed := make([][]byte, g.Size())
	for p, records := range out {
		if p != g.Rank() && len(records) > 0 {
			packed[p] = pack(records, fields)
		}
	}
	in := make([][]int, g.Size())
	for p, b := range g.Exchange(packed) {
		if len(b) > 0 {
			in[p] = unpack(b, fields)
		}
	}
	in[g.Rank()] = out[g.Rank()]
	return in
}

// pack writes each field in as many bits as its range needs, which has to be at most 56.
// A field that ascends is written as its steps.
func pack(records []int, fields int) []byte {
	b := binary.AppendUvarint(nil, uint64(len(records)))
	for f := range fields {
		lo, hi, longest, ascends := math.MaxInt, math.MinInt, 0, 1
		for i := f; i < len(records); i += fields {
			x := records[i]
			if x < hi {
				ascends = 0
			} else if i > f {
				longest = max(longest, x-hi)
			}
			lo, hi = min(lo, x), max(hi, x)
		}
		if ascends == 0 {
			longest = hi - lo
		}
		width := bits.Len(uint(longest))
		b = append(binary.AppendVarint(b, int64(lo)), byte(width<<1|ascends))
		b = slices.Grow(b, len(records)/fields*width/8+1)

		pending, used := uint64(0), 0
		for i := f; i < len(records); i += fields {
			x := records[i] - lo
			lo += x * ascends
			pending |= uint64(x) << used
			for used += width; used >= 8; used -= 8 {
				b, pending = append(b, byte(pending)), pending>>8
			}
		}
		if used > 0 {
			b = append(b, byte(pending))
		}
	}
	return b
}

func unpack(b []byte, fields int) []int {
	length, n := binary.Uvarint(b)
	records, b := make([]int, length), b[n:]
	for f := range fields {
		first, n := binary.Varint(b)
		lo, width, ascends := int(first), int(b[n]>>1), int(b[n]&1)
		b = b[n+1:]

		pending, have := uint64(0), 0
		for i := f; i < len(records); i += fields {
			for ; have < width; have += 8 {
				pending, b = pending|uint64(b[0])<<have, b[1:]
			}
			x := int(pending & (1<<width - 1))
			pending, have = pending>>width, have-width
			records[i] = lo + x
			lo += x * ascends
		}
	}
	return records
}

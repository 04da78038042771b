package comm

// shares cuts a buffer into one block per rank, in rank order.
type shares struct {
	data    []byte
	each    int   // the bytes in every block, unless
	offsets []int // this gives where each starts, and where the last ends
}

// evenShares checks that buf has count elements for each rank.
func evenShares[T any](c *collective, name string, buf []T, count int) shares {
	c.checkLength(name, len(buf), count*c.size)
	return shares{data: bytesOf(buf), each: count * c.elements.Size()}
}

// unevenShares checks that buf has counts[r] elements for each rank r.
func unevenShares[T any](c *collective, name string, buf []T, counts []int) shares {
	c.checkLength("the list of counts for "+name, len(counts), c.size)
	s := shares{data: bytesOf(buf), offsets: make([]int, 1, len(counts)+1)}
	total := 0
	for rank, count := range counts {
		if count < 0 || count > len(buf) {
			c.fail("the count for rank %d is %d, and %s has %d elements", rank, count, name, len(buf))
		}
		total += count
		s.offsets = append(s.offsets, total*c.elements.Size())
	}
	c.checkLength(name, len(buf), total)
	return s
}

// blocks returns those of the ranks from first to before end.
func (s shares) blocks(first, end int) []byte {
	if s.offsets == nil {
		return s.data[first*s.each : end*s.each]
	}
	return s.data[s.offsets[first]:s.offsets[end]]
}

func (s shares) block(rank int) []byte { return s.blocks(rank, rank+1) }

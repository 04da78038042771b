package comm_test

import (
	"testing"

	"github.com/commopt/commopt/runtime/comm"
)

// The root runs so far ahead that calls with the same tag are pending at once.
func TestCollectiveTagsMayWrap(t *testing.T) {
	t.Parallel()
	const tags = 1 << 27
	for _, start := range []uint32{tags - 3, 1<<32 - 3} {
		run(t, 2, func(c *comm.Comm) {
			if c.SkipCollectives(start); c.Rank() == 1 {
				await(c, 0)
			}
			for i := range 12 {
				value := []int{i * (1 - c.Rank())}
				must(comm.Bcast(c, value, 0))
				if equal(value[0], i); i >= 6 {
					c.SkipCollectives(tags - 1)
				}
			}
			if c.Rank() == 0 {
				signal(c, 1)
			}
		}, comm.WithJitter(1))
	}
}

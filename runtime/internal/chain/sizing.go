package chain

import (
	"math/bits"

	"github.com/commopt/commopt/runtime/internal/processor"
)

// tileCaches returns the bytes of a tile that stays in the second level, and of one that stays in the third.
// A virtual machine shares more of the third than it says, and other data passes through both.
func tileCaches(c processor.Caches) [2]int {
	near := c.Near * 3 / 4
	return [2]int{near, max(near, min(c.Far/4, 4<<20))}
}

// A sizing times the chains over some threads with tiles of either size. Larger tiles cost less to start and share
// fewer elements, but on some processors the third level is hardly faster than memory. The bits are the same.
type sizing struct {
	runs   uint
	choice int
	best   [2]float64 // for a thread
}

// begin returns the size for a chain. The first touches fresh pages, so the
// small tiles get another turn. Later, the slower size gets one now and then.
func (s *sizing) begin() int {
	switch s.runs++; {
	case s.runs <= 3:
		s.choice = int(s.runs+1) % 2
	case s.best[0] < s.best[1] == (bits.OnesCount(s.runs) == 1 && bits.TrailingZeros(s.runs)%4 == 0):
		s.choice = 1
	default:
		s.choice = 0
	}
	return s.choice
}

func (s *sizing) end(each float64) {
	if best := &s.best[s.choice]; *best == 0 || each < *best {
		*best = each
	}
}

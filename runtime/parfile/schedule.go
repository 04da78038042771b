package parfile

import "github.com/commopt/commopt/runtime/internal/layout"

// A schedule gives each rank a piece of a file's n elements in each round.
type schedule struct {
	*team
	n, piece int
	inTurn   bool // the pieces of a round are adjacent, as a stream needs; otherwise a rank's are
}

func newSchedule(t *team, n, elementSize int, inTurn bool) schedule {
	return schedule{t, n, max(chunkBytes/elementSize, 1), inTurn}
}

func (s schedule) rounds() int { return (s.n + s.size*s.piece - 1) / (s.size * s.piece) }

// mine returns this rank's piece. Under par.Block, one that is not in turn is its own.
func (s schedule) mine(round int) (place, n int) {
	place, end := (round*s.size+s.rank)*s.piece, s.n
	if !s.inTurn {
		even := layout.Axis{N: s.n, Ranks: s.size}
		place, end = even.Before(s.rank)+round*s.piece, even.Before(s.rank)+even.Count(s.rank)
	}
	return place, max(min(s.piece, end-place), 0)
}

package schedule

import "errors"

// An inspector leaves out what its indices do not depend on, and that may be the
// very check that ends a loop. So it counts the trips of such loops, and gives up
// once they have cost more than fetching the whole array would. The rank then does
// that, and its threads compute their own indices, and fail where they should.

// A Budget counts trips, in rounds of tripsPerRound.
type Budget struct {
	left           int // of this round
	thread, streak int // the thread that has run for this many rounds
	rounds         int
	perThread, all int // the limits, in rounds
}

const tripsPerRound = 1 << 14

// The budget of one thread is a trip for each element of the array, and that of all a
// rank's threads is some times as much, but neither is less than these.
const (
	leastPerThread = 1 << 20
	leastInAll     = 1 << 26
	timesInAll     = 64
)

// ErrOverBudget is the panic that stops an inspector.
var ErrOverBudget = errors.New("par: the inspector has gone past its budget")

// BudgetFor returns the budget of an inspector that reads an array of a length.
func BudgetFor(length int) Budget {
	rounds := length / tripsPerRound
	return Budget{
		left: tripsPerRound, thread: -1,
		perThread: max(rounds, leastPerThread/tripsPerRound), all: max(timesInAll*rounds, leastInAll/tripsPerRound),
	}
}

// Trip counts one of a thread, and panics if the budget is spent.
func (b *Budget) Trip(thread int) {
	if b.left--; b.left == 0 {
		b.endRound(thread)
	}
}

func (b *Budget) endRound(thread int) {
	if thread != b.thread {
		b.thread, b.streak = thread, 0
	}
	b.left, b.streak, b.rounds = tripsPerRound, b.streak+1, b.rounds+1
	if b.streak > b.perThread || b.rounds > b.all {
		panic(ErrOverBudget)
	}
}

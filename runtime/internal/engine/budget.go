package engine

import "errors"

// An inspector leaves out what its indices do not depend on, and that may be the
// very check that ends a loop. So it counts the trips of such loops, and gives up
// once they have cost more than fetching the whole array would. The rank then does
// that, and its threads compute their own indices, and fail where they should.

// A budget counts trips, in rounds of tripsPerRound.
type budget struct {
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

var errOverBudget = errors.New("par: the inspector has gone past its budget")

func budgetFor(length int) budget {
	rounds := length / tripsPerRound
	return budget{
		left: tripsPerRound, thread: unknownThread,
		perThread: max(rounds, leastPerThread/tripsPerRound), all: max(timesInAll*rounds, leastInAll/tripsPerRound),
	}
}

// Trip counts a trip of an inspector's loop, and stops the inspector if that is one too many.
func (x *Exec) Trip() {
	if x.budget.left--; x.budget.left == 0 {
		x.budget.endRound(x.Thread.ID)
	}
}

func (b *budget) endRound(thread int) {
	if thread != b.thread {
		b.thread, b.streak = thread, 0
	}
	b.left, b.streak, b.rounds = tripsPerRound, b.streak+1, b.rounds+1
	if b.streak > b.perThread || b.rounds > b.all {
		panic(errOverBudget)
	}
}

// Inspected reports whether the reads have slots, which they lack if their inspector gave up.
func (g Gathered) Inspected() bool { return !g.gaveUp }

// A Cursor finds one read's values in its table, whether or not they have slots.
type Cursor struct {
	gathered Gathered
	read     int
	slots    []uint32
	next     int
}

// Cursor returns that of a read, after Wait.
func (g Gathered) Cursor(read int) Cursor { return Cursor{gathered: g, read: read} }

// Next returns the place of the read's next value, which is that of the given index.
func (c *Cursor) Next(i, j, k int) int {
	g := &c.gathered
	if g.gaveUp {
		return g.share.Position(i, j, k)
	}
	if c.next++; c.next > len(c.slots) {
		if c.slots = g.Slots(c.read, c.next-1, c.next); c.next > len(c.slots) {
			panic(ErrRanDry)
		}
	}
	return int(c.slots[c.next-1])
}

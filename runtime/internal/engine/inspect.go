package engine

import (
	"errors"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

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

// inspect runs an inspector within its budget, and holds back its panic.
func (x *Exec) inspect(in *schedule.Inspection, array *layout.Layout, reads int, inspector func([]schedule.Wants)) {
	wants := in.Begin(array, reads, x.Threads())
	x.inspecting, x.budget = true, budgetFor(array.Len())
	func() {
		defer func() {
			if value := recover(); value == errOverBudget {
				in.GiveUp()
			} else if value != nil {
				in.Failure = threadFailure(x.domain.space, x.Thread.ID, value)
			}
		}()
		inspector(wants)
	}()
	x.Thread.ID, x.inspecting = unknownThread, false
}

package update

import (
	"math/rand/v2"
	"testing"

	"github.com/commopt/commopt/runtime/internal/element"
)

func TestReplayInAnyOrderOfThreads(t *testing.T) {
	const n = 100
	rng, s := rand.New(rand.NewPCG(1, 2)), newRanks[int](1, n)[0]
	for phase := range 60 {
		resumes, thread, added := phase%3 == 2, 0, map[[2]int]int{}
		for range 500 {
			if rng.IntN(1+phase*phase/10) == 0 {
				if thread++; resumes {
					thread = rng.IntN(thread + 2)
				}
			}
			position, seen := rng.IntN(1+rng.IntN(n)), []int{0}
			if v := rng.IntN(1000); rng.IntN(2) == 0 {
				logInt(s, thread, position, Add, v)
				added[[2]int{thread, position}] += v
			} else if s.Replay(thread, position, element.ItemsOf(seen)); seen[0] != added[[2]int{thread, position}] {
				t.Fatalf("phase %d: thread %d sees %d at %d, want %d", phase, thread, seen[0], position, added[[2]int{thread, position}])
			}
		}
		if s.own.all && !resumes {
			t.Errorf("phase %d: the table has all threads, though none resumed", phase)
		}
		endPhase([]*Store{s})
	}
}

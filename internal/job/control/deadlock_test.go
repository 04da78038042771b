package control

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/job/control/settings"
)

// watchRanks takes pulses of two ranks that answer as given, with no time between them.
func watchRanks(t *testing.T, pulses int, answer func(rank int, order Order) Notice) (stderr string, err error) {
	s := settings.Defaults()
	s.Ranks = 2
	var out strings.Builder
	c, err := NewCoordinator(s, &out)
	if err != nil {
		t.Fatal(err)
	}
	for rank := range s.Ranks {
		c.Join(rank, func(order Order) {
			notice := answer(rank, order)
			notice.Kind = Answer
			c.Hear(rank, notice)
		})
	}
	w := newDeadlockWatch(c)
	for ; pulses > 0 && err == nil; pulses-- {
		answers, _ := c.ask(Order{Kind: TakePulse, Steps: w.overdue})
		w.observe(answers)
		w.nextInspection, w.affordable = time.Time{}, time.Time{}
		err = w.check()
	}
	return out.String(), err
}

func TestDoubtfulDeadlockIsOnlyWarnedOf(t *testing.T) {
	for _, parked := range []int{0, 1} {
		stderr, err := watchRanks(t, 2*warningPulses, func(rank int, _ Order) Notice {
			return Notice{
				Pulse:    Pulse{Parked: max(parked, rank)},
				Activity: Activity{Doubt: "a timer"},
				Waits:    []Wait{{Detail: "receiving", Peers: []int{1 - rank}}},
			}
		})
		if err != nil || strings.Count(stderr, "may be a deadlock") != parked || strings.Count(stderr, "by a timer, on rank 0") != parked {
			t.Errorf("with %d parked on rank 0, got %v after:\n%s", parked, err, stderr)
		}
	}
}

func TestParIsJudgedByItsOwnMessages(t *testing.T) {
	for _, test := range []struct {
		name                 string
		par                  Motion
		confirmed, deadlocks bool
	}{
		{"nothing under way", Motion{5, 5}, true, true},
		{"a message under way", Motion{5, 4}, true, false},
		{"a wait that is over, on a rank that has yet to run", Motion{5, 5}, false, false},
	} {
		var chatter uint64
		_, err := watchRanks(t, 20, func(rank int, _ Order) Notice {
			chatter++
			return Notice{
				Pulse: Pulse{All: Motion{Begun: chatter}, Par: test.par, InPar: true},
				Waits: []Wait{{Par: test.confirmed || rank == 0}},
			}
		})
		if errors.Is(err, ErrDeadlock) != test.deadlocks {
			t.Errorf("%s: got %v", test.name, err)
		}
	}
}

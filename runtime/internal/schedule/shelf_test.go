package schedule

import (
	"testing"

	"github.com/commopt/commopt/runtime/internal/digest"
)

func TestShelfGrowsForKeysThatReturn(t *testing.T) {
	const steps = 1000
	for _, test := range []struct{ period, affords, built, votes, kept int }{
		{period: 4, affords: 99, built: 4, votes: 0, kept: 4},
		{period: 8, affords: 99, built: 8, votes: 1, kept: 8},
		{period: 27, affords: 99, built: 27 + 11, votes: 3, kept: 27},
		{period: 9, affords: 8, built: steps, votes: 2, kept: 8},
		{period: steps, affords: steps, built: steps, votes: 2, kept: roomOnTrust},
	} {
		var s Shelf[int]
		got := test
		got.built, got.votes = 0, 0
		for step := range steps {
			key := digest.Digest(step % test.period)
			if _, ok := s.Take(key); !ok {
				got.built++
				s.MakeRoom(key, func() bool { got.votes++; return 2*len(s.Schedules) <= test.affords })
			}
			s.Put(key, step)
		}
		if got.kept = len(s.Schedules); got != test {
			t.Errorf("got %+v, want %+v", got, test)
		}
	}
}

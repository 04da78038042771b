package sweep

import (
	"testing"
	"time"

	"github.com/commopt/commopt/runtime/internal/layout"
)

// scalarThreads makes a sweep in which a thread takes some time in either way, and counts those that were not in vectors.
func scalarThreads(trial *Trial, l *layout.Layout, took func(scalar bool, block int) time.Duration) (count int) {
	var now time.Duration
	s := new(Sweep)
	s.Clock = func() time.Duration { return now }
	s.Start(NewPlan(l, l.Whole(), nil, Options{}), nil)
	s.Try(trial, l.Len())
	for block := 0; s.Next(false); block++ {
		if now += took(s.Scalar, block) * time.Duration(s.Rows*s.Run.N); s.Scalar {
			count += s.Rows * s.Run.N
		}
	}
	return count
}

func paces(vectors, scalar time.Duration) func(bool, int) time.Duration {
	return func(isScalar bool, _ int) time.Duration {
		if isScalar {
			return scalar
		}
		return vectors
	}
}

func TestTrialKeepsTheFaster(t *testing.T) {
	for _, l := range []*layout.Layout{layout.New(0, layout.Grid(1, 1<<18)...), layout.New(0, layout.Grid(1, 64, 64, 64)...)} {
		var faster, even, slower Trial
		for sweep := 1; sweep <= 20; sweep++ {
			sample := 0
			if sweep == 1 || sweep == 4 || sweep == 16 {
				sample = mostSampled
			}
			if got := scalarThreads(&faster, l, paces(10, 40)); got != sample {
				t.Errorf("sweep %d has %d scalar threads, want %d", sweep, got, sample)
			}
			if got := scalarThreads(&even, l, paces(10, 9)); got != sample {
				t.Errorf("sweep %d has %d scalar threads that are about as fast, want %d", sweep, got, sample)
			}
			if got, want := scalarThreads(&slower, l, paces(40, 10)), l.Len()-winsNeeded*sample; got != want {
				t.Errorf("sweep %d has %d scalar threads that are faster, want %d", sweep, got, want)
			}
		}
	}
}

func TestDisturbedVectorsAreKept(t *testing.T) {
	var trial Trial
	scalarThreads(&trial, layout.New(0, layout.Grid(1, 1<<16)...), func(scalar bool, block int) time.Duration {
		if block < 4 && !scalar {
			return 1000
		}
		return paces(10, 40)(scalar, block)
	})
	if trial.Scalar || trial.open {
		t.Errorf("two slow samples leave the trial as %+v", trial)
	}
}

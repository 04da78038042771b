package rt_test

import (
	"path/filepath"
	"testing"

	"github.com/commopt/commopt/internal/job/control/profile"
	"github.com/commopt/commopt/runtime/par"
)

func TestStatisticsCountRebuiltSchedulesAndLoggedUpdates(t *testing.T) {
	const n, changes = 30, 4
	file := filepath.Join(t.TempDir(), "stats.json")
	t.Setenv("COMMOPT_STATS", file)
	totals := run(t, 3, func(w *par.World) error {
		d := par.Block(w, n)
		a, b, index := filled(d, identity), par.NewArray[int](d), filled(d, func(i int) int { return n - 1 - i })
		for step := range 1 + changes {
			index.Set(0, step) // outside a block, so it does not count as logged
			permute(b, a, index, new(int))
			permute(b, a, index, new(int))
		}
		par.For(d, func(i int) { par.Add(a.At(i/2), 1); a.Set(i, 0) })
		return nil
	})
	job, err := profile.Read(file) // checks that the runtime's time is a part of computing
	if err != nil {
		t.Fatal(err)
	}
	var rebuilt, logged int64
	for _, l := range job.Lines {
		rebuilt, logged = rebuilt+l.Rebuilt, logged+l.Logged
		if len(l.Runtime) != job.Ranks {
			t.Errorf("line %d has the runtime's times %v", l.Line, l.Runtime)
		}
	}
	for where, got := range map[string][2]int64{"Stats": {totals.Rebuilt, totals.Logged}, "the file": {job.Rebuilt, job.Logged}, "its lines": {rebuilt, logged}} {
		if want := [2]int64{changes, 2 * n}; got != want {
			t.Errorf("%s: got %v rebuilt and logged, want %v", where, got, want)
		}
	}
}

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

func TestASecondRunOnOtherRanksLeavesTheSameFiles(t *testing.T) {
	once, twice := t.TempDir(), t.TempDir()
	run := func(folder string, ranks, until int) {
		*n, *every, *steps, *out = 6, 2, until, filepath.Join(folder, "flow")
		if err := par.Run(ranks, simulate); err != nil {
			t.Fatal(err)
		}
	}
	run(once, 1, 5)
	run(twice, 2, 8)
	run(twice, 3, 5)

	files, _ := os.ReadDir(once)
	if len(files) != 6 {
		t.Errorf("want four frames, the series and the last state; got %v", files)
	}
	for _, f := range files {
		want, _ := os.ReadFile(filepath.Join(once, f.Name()))
		if got, err := os.ReadFile(filepath.Join(twice, f.Name())); err != nil || string(got) != string(want) {
			t.Errorf("%s differs: %v", f.Name(), err)
		}
	}
}

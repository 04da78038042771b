package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

func TestUnusableFiles(t *testing.T) {
	for file, want := range map[string]string{
		filepath.Join(t.TempDir(), "absent"): "absent",
		t.TempDir():                          "is a folder",
		fileOf(t, ""):                        "is empty",
		fileOf(t, "# nothing\n"):             "has no edges",
	} {
		err := par.Run(2, func(w *par.World) error { return run(w, file) })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}

// A star whose k leaves link to a hub with no links has a closed form.
func TestStar(t *testing.T) {
	const k, hub = 1000, math.MaxUint64
	var text strings.Builder
	for leaf := range k {
		fmt.Fprintln(&text, 3*leaf, uint64(hub))
	}
	file := fileOf(t, text.String())
	*tolerance = 1e-3
	err := par.Run(3, func(w *par.World) error {
		g, err := load(w, file)
		if err != nil {
			return err
		}
		score, _ := pagerank(w, g)
		want := (1 + damping*k) / (1 + k + damping*k)
		if got := score.Get(k); g.file.IDs.Get(k) != hub || math.Abs(got-want) > *tolerance {
			return fmt.Errorf("vertex %s has the score %v, want %v for the hub", g.file.Name(k), got, want)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func fileOf(t *testing.T, text string) string {
	file := filepath.Join(t.TempDir(), "edges.txt")
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return file
}

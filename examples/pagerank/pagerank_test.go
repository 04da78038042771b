package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/commopt/commopt/runtime/par"
)

func TestScanEdges(t *testing.T) {
	const edges = "[{1 20} {300 1}]"
	for text, want := range map[string]string{
		"1 20\n300 1\n":                        edges,
		"\ufeff# title\r\n1\t20\r\n\r\n300  1": edges,
		"% title\r1,20\r300;1 # a remark\r":    edges,
		"1 20\r\n3 x\r\n":                      `g: line 2: "x" is not an id`,
		"from to\n":                            "put # before a header",
		"1 2\n\n-3 4\n":                        `line 3: "-3" is not an id`,
		"1\n":                                  "line 1: want two ids",
		"1 2 0.5\n":                            `found "1 2 0.5"`,
		"1 18446744073709551616\n":             "does not fit in 64 bits",
		"\xff\xfe1\x00 \x002\x00":              "not UTF-8",
		"1 2\n" + strings.Repeat("7", 1<<17) + "\n": "line 2: bufio.Scanner: token too long",
	} {
		var all []edge
		err := scanEdges("g", iotest.HalfReader(strings.NewReader(text)), func(batch []edge) bool {
			all = append(all, batch...)
			return true
		})
		got := fmt.Sprint(all)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%.40q: got %s, want %s", text, got, want)
		}
	}
}

func TestUnusableFiles(t *testing.T) {
	for file, want := range map[string]string{
		filepath.Join(t.TempDir(), "absent"): "absent",
		t.TempDir():                          "not a regular file",
		fileOf(t, ""):                        "has no edges",
		fileOf(t, "# nothing\n"):             "has no edges",
	} {
		err := par.Run(2, func(w *par.World) error { return run(w, file) })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}

// A star whose k leaves link to a hub with no links has a closed form. It is
// large enough to take more than one batch.
func TestStar(t *testing.T) {
	const k, hub = batchSize + 5, math.MaxUint64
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
		if got := score.Get(k); g.id(k) != hub || math.Abs(got-want) > *tolerance {
			return fmt.Errorf("vertex %d has the score %v, want %v for the hub", g.id(k), got, want)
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

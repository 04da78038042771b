package rewrite_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

// An array takes with it its halos, schedules and outboxes, and the last array of a layout the routes.
func TestDroppedArraysFreeTheirMemory(t *testing.T) {
	root, dir := must(scratch.Root()), t.TempDir()
	args := gocmd.Args{Dir: root, Packages: []string{"./testdata/src/dropped"}, Flags: []gocmd.Flag{{Name: "o", Value: dir + "/"}}}
	must(0, optimize.Go(t.Context(), "build", args, 0, t.Output(), t.Output()))
	const kinds, mostKiB = 12, 128 // half of the least that a block needs: 4 bytes for each read
	for _, job := range [][]string{{"MODE=compiled", "N=1"}, {"MODE=compiled", "N=3"}, {"MODE=batched", "N=2"}} {
		lines := slices.Collect(strings.Lines(output(t, filepath.Join(dir, "dropped"), job...)))
		if len(lines) != kinds {
			t.Fatalf("got %q", lines)
		}
		for _, line := range lines {
			if must(strconv.Atoi(strings.Fields(line)[1])) > mostKiB {
				t.Errorf("%s: KiB that stay: %s", fmt.Sprint(job), line)
			}
		}
	}
}

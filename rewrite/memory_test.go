package rewrite_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// An array takes with it its halos, schedules and outboxes, and the last array of a layout the routes.
func TestDroppedArraysFreeTheirMemory(t *testing.T) {
	t.Parallel()
	binary := build(t, "dropped")
	const kinds, mostKiB = 12, 512 // half of the least that a block needs: 4 bytes for each read
	for ranks, mode := range map[int]string{1: "compiled", 2: "batched", 3: "compiled"} {
		job := []string{"MODE=" + mode, fmt.Sprint("N=", ranks)}
		lines := slices.Collect(strings.Lines(output(t, binary, job...)))
		if len(lines) != kinds {
			t.Fatalf("got %q", lines)
		}
		for _, line := range lines {
			if must(strconv.Atoi(strings.Fields(line)[1])) > mostKiB/ranks { // in rank 0's process
				t.Errorf("%s: KiB that stay: %s", fmt.Sprint(job), line)
			}
		}
	}
}

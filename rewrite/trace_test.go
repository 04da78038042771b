package rewrite_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// TestTraces checks that a failure in an inlined helper names the calls that led to it, as Go's own stack does.
func TestTraces(t *testing.T) {
	t.Parallel()
	want := make(map[string][]string)
	for _, name := range []string{"main.go", "grid/grid.go"} {
		name = must(filepath.Abs("../" + sources + "traces/" + name))
		for n, line := range strings.Split(string(must(os.ReadFile(name))), "\n") {
			for _, m := range regexp.MustCompile(`(?://|,) (\w+) (\d)\b`).FindAllStringSubmatch(line, -1) {
				depth := must(strconv.Atoi(m[2]))
				want[m[1]] = append(want[m[1]], make([]string, max(0, depth-len(want[m[1]])))...)
				want[m[1]][depth-1] = fmt.Sprint(filepath.ToSlash(name), ":", n+1)
			}
		}
	}
	for _, mode := range []string{"compiled", "batched"} {
		reports := strings.Split(strings.TrimSpace(output(t, build(t, "traces"), "MODE="+mode)), "\n\n")
		if len(reports) != len(want) {
			t.Fatalf("%d jobs are marked, but the reports are %q", len(want), reports)
		}
		for _, report := range reports {
			name, _, _ := strings.Cut(report, ":")
			var got []string
			for _, m := range regexp.MustCompile(` at (\S+:\d+)`).FindAllStringSubmatch(report, -1) {
				got = append(got, m[1])
			}
			calls := want[name]
			// The first line of a report names the innermost call too, and only it is named twice.
			if len(got) <= len(calls) || got[0] != calls[0] || !slices.Equal(got[1:1+len(calls)], calls) || slices.Contains(got[2:], calls[0]) {
				t.Errorf("%s, %s\nwant first %q", mode, report, calls)
			}
		}
	}
}

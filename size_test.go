package commopt

import "testing"

// A package should be about 3,000 lines at most, outside its tests.
const mostLines = 3300

func TestPackagesStaySmall(t *testing.T) {
	lines := map[string]int{}
	for _, f := range sources(t) {
		// The evaluators of vet are no part of the optimizer.
		if within(f.folder, "runtime", "internal/job", "internal/compiler", "analyzer", "rewrite") &&
			!within(f.folder, "analyzer/checks/internal/trace", "analyzer/checks/internal/dryrun") {
			lines[f.folder] += f.lines
		}
	}
	for folder, count := range lines {
		if count > mostLines {
			t.Errorf("%s has %d lines outside its tests; split it", folder, count)
		}
	}
}

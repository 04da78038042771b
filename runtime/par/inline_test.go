package par_test

import (
	"os/exec"
	"regexp"
	"testing"
)

// What a thread calls for each element is only a little under the compiler's budget for inlining.
func TestWhatThreadsCallIsInlined(t *testing.T) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m", "./testdata/inlined").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, name := range []string{
		`par.\(\*Reducer\[.*\]\).Put`, `par.collect`, `par.\(\*Extremum\[.*\]\).Put`, `par.offer`,
		`par.\(\*Sums\[.*\]\).Put`, `par.addTo`, `par.\(\*Scratch\[.*\]\).Make`, `par.borrow`,
		`rt.\(\*Outbox\[.*\]\).Place3`, `rt.setAt`, `rt.addAt`, `rt.countAt`, `rt.minAt`, `rt.maxAt`,
	} {
		if !regexp.MustCompile(`inlined.go:.*: inlining call to ` + name).Match(out) {
			t.Errorf("%s is not inlined", name)
		}
	}
}

package par_test

import (
	"os/exec"
	"regexp"
	"testing"
)

// What a thread calls for each element is only a little under the compiler's budget for inlining.
func TestWhatThreadsCallIsInlined(t *testing.T) {
	t.Parallel()
	out := compilersNotes(t)
	for _, name := range []string{
		`par.\(\*Reducer\[.*\]\).Put`, `par.collect`, `par.\(\*Extremum\[.*\]\).Put`, `par.offer`,
		`par.\(\*Sums\[.*\]\).Put`, `par.addTo`, `par.\(\*Scratch\[.*\]\).Make`, `par.borrow`,
		`rt.\(\*Outbox\[.*\]\).Place3`, `rt.setAt`, `rt.addAt`, `rt.countAt`, `rt.minAt`, `rt.maxAt`,
		`rt.\(\*Halo\[.*\]\).get`, `rt.\(\*Halo\[.*\]\).get2`, `rt.\(\*Halo\[.*\]\).get3`,
		`rt.\(\*Cursor\[.*\]\).get`, `rt.\(\*Cursor\[.*\]\).getFor`, `rt.nextSum`,
	} {
		if !regexp.MustCompile(`inlined.go:.*: inlining call to ` + name).Match(out) {
			t.Errorf("%s is not inlined", name)
		}
	}
}

// Go compiles generic methods in each package that can reach their type, which would double a user's build.
func TestUsersDoNotCompileTheStateMachines(t *testing.T) {
	t.Parallel()
	out := compilersNotes(t)
	if !regexp.MustCompile(`lookup\.\(\*Recent\[`).Match(out) {
		t.Errorf("the compiler does not list what it instantiates:\n%s", out)
	}
	if found := regexp.MustCompile(`protocol\.\(\*Machine\[|match\.\(\*Matcher\[`).Find(out); found != nil {
		t.Errorf("a user's package compiles %s...])", found)
	}
}

func compilersNotes(t *testing.T) []byte {
	out, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m", "./testdata/inlined").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return out
}

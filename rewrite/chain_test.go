package rewrite_test

import (
	"bytes"
	"debug/elf"
	"debug/gosym"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/job/control/profile"
)

// The program makes this many steps. Its large grid is beyond any second-level cache, on two ranks.
const chainedSteps, largeGrid = 48, "-n=1500"

// chained runs one of that program's loops on two ranks.
func chained(t *testing.T, settings string, args ...string) (out string, stats profile.Job, err error) {
	t.Helper()
	cmd, file := exec.CommandContext(t.Context(), build(t, "chained"), args...), filepath.Join(t.TempDir(), "stats.json")
	cmd.Env = append(os.Environ(), "COMMOPT_N=2", "COMMOPT_STATS="+file)
	for s := range strings.FieldsSeq(settings) {
		cmd.Env = append(cmd.Env, "COMMOPT_"+s)
	}
	printed, err := cmd.CombinedOutput()
	if err == nil {
		must(0, json.Unmarshal(must(os.ReadFile(file)), &stats))
	}
	return string(printed), stats, err
}

// inLoop adds up the lines of the blocks that ran more than once.
func inLoop(t *testing.T, settings string, args ...string) (sum profile.Line, out string) {
	t.Helper()
	out, stats, err := chained(t, settings, args...)
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	for _, l := range stats.Lines {
		if l.Compiled > 1 {
			sum.Compiled, sum.Tiled, sum.Deep, sum.Messages = sum.Compiled+l.Compiled, sum.Tiled+l.Tiled, sum.Deep+l.Deep, sum.Messages+l.Messages
		}
	}
	return sum, out
}

func TestBlocksShareTilesUnlessSomethingCouldTell(t *testing.T) {
	t.Parallel()
	for loop, want := range map[string]int64{"plain": chainedSteps, "tested": chainedSteps, "staggered": chainedSteps, "timed": 0} {
		if got, _ := inLoop(t, "", largeGrid, loop); got.Tiled != want || got.Compiled != chainedSteps {
			t.Errorf("%s: %d of %d runs were tiled, want %d", loop, got.Tiled, got.Compiled, want)
		}
	}
}

func TestOneExchangeServesManyStepsOverTCP(t *testing.T) {
	t.Parallel()
	const unmeasured = 8 // steps, before the ranks time their link
	for loop, deep := range map[string]bool{"plain": true, "timed": true, "tested": true, "staggered": true, "walled": true, "species": true, "unlike": false} {
		_, want := inLoop(t, "MODE=batched", loop)
		got, out := inLoop(t, "TRANSPORT=tcp", loop)
		if out != want {
			t.Errorf("%s: got %s, want %s", loop, out, want)
		}
		if deep && (got.Deep < chainedSteps-unmeasured || got.Messages > chainedSteps) || !deep && (got.Deep != 0 || got.Messages != 2*chainedSteps) {
			t.Errorf("%s: %d runs had a deep halo, and %d messages were sent", loop, got.Deep, got.Messages)
		}
	}
}

func TestABlockThatIsPutOffSeesWhatItWouldHave(t *testing.T) {
	t.Parallel()
	for loop, tiled := range map[string]int64{"pointers": chainedSteps, "address": 0, "older": chainedSteps} {
		_, want := inLoop(t, "MODE=batched", loop)
		if got, out := inLoop(t, "JITTER=3", loop); out != want || got.Compiled != chainedSteps || got.Tiled != tiled {
			t.Errorf("%s: %d runs were compiled and %d tiled, and it printed %s, want %s", loop, got.Compiled, got.Tiled, out, want)
		}
	}
}

func TestWhatAChainWaitsForGoesToTheLineOfItsBlock(t *testing.T) {
	t.Parallel()
	_, stats, err := chained(t, "TRANSPORT=tcp", "plain")
	if at := slices.IndexFunc(stats.Lines, func(l profile.Line) bool { return l.Call == "Chain" }); err != nil || at >= 0 {
		t.Errorf("got %v, and the lines %+v", err, stats.Lines)
	}
}

// On three ranks a reduction has several rounds, of which some come after an exchange of deep halos.
func TestAReductionAndADeepHaloKeepTheirMessagesApart(t *testing.T) {
	t.Parallel()
	_, want := inLoop(t, "N=1", "pipelined")
	if got, out := inLoop(t, "N=3 TRANSPORT=tcp", "pipelined"); out != want || got.Deep == 0 {
		t.Errorf("with %d deep halos, got\n%swant\n%s", got.Deep, out, want)
	}
}

func TestHalosOfAStepShareAMessage(t *testing.T) {
	t.Parallel()
	const steps, learning = 12, 2
	for loop, messages := range map[string]int64{"bundled": 2 * steps, "joined": 2 * (steps + learning)} {
		for _, grid := range []string{"-n=64", largeGrid} {
			_, want := inLoop(t, "N=1", "-steps=12", grid, loop)
			if got, out := inLoop(t, "", "-steps=12", grid, loop); got.Messages != messages || out != want {
				t.Errorf("%s, %s: %d messages were sent, want %d; it printed %s, want %s", loop, grid, got.Messages, messages, out, want)
			}
		}
	}
}

func TestAChainReportsTheFailureThatComesFirst(t *testing.T) {
	t.Parallel()
	source := must(os.ReadFile("../testdata/src/chained/main.go"))
	line := 1 + bytes.Count(source[:bytes.Index(source, []byte("// fails"))], []byte("\n"))
	// On one rank, no other rank's failure can come before it.
	for settings, n := range map[string]int{"N=1": 1500, "N=1 JITTER=3": 64} {
		out, _, err := chained(t, settings, fmt.Sprint("-n=", n), "failing")
		if want := fmt.Sprintf("thread (%d, 5) at ", n/2-9); err == nil || !strings.Contains(out, want) || !strings.Contains(out, fmt.Sprintf("main.go:%d: runtime error: index out of range [20]", line)) {
			t.Errorf("%s: got %v\n%s", settings, err, out)
		}
	}
	// Rank 1 runs that thread too, and has to leave its failure to rank 0.
	if out, _, err := chained(t, "TRANSPORT=tcp", "-steps=21", "failing"); err == nil || !strings.Contains(out, "rank 0: panic in thread (23, 5)") {
		t.Errorf("got %v\n%s", err, out)
	}
}

func TestAFailureInAChainNamesNoInnocentCall(t *testing.T) {
	t.Parallel()
	source := must(os.ReadFile("../testdata/src/chained/main.go"))
	call := fmt.Sprint("main.go:", 1+bytes.Count(source[:bytes.Index(source, []byte("// calls"))], []byte("\n")), "\n")
	for _, c := range []struct{ settings, steps, end string }{
		{"N=1 JITTER=3", "-steps=3", call},
		{"N=1 MODE=batched", "-steps=3", call},
		{"N=1 JITTER=3", "-steps=40", "-disable chain shows the calls that led to it\n"},
	} {
		if out, _, err := chained(t, c.settings, c.steps, "blaming"); err == nil || !strings.HasSuffix(out, c.end) {
			t.Errorf("%v: got %v\n%s", c, err, out)
		}
	}
}

// Go inlines nothing into the blocks of a function that it has inlined.
func TestOperationsOnVectorsAreNoCalls(t *testing.T) {
	t.Parallel()
	binary, err := elf.Open(build(t, "chained"))
	if err != nil {
		t.Skip(err)
	}
	defer binary.Close()
	table := must(gosym.NewTable(nil, gosym.NewLineTable(must(binary.Section(".gopclntab").Data()), binary.Section(".text").Addr)))
	if len(table.Funcs) == 0 || slices.ContainsFunc(table.Funcs, func(f gosym.Func) bool { return strings.HasSuffix(f.Name, "vector.Int64Ops.Load") }) {
		t.Error("the binary has a function that loads a vector, or lists no functions")
	}
}

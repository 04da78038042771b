package programs

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/launch"
)

func TestModesAgreeWithReference(t *testing.T) {
	forEach(t, func(t *testing.T, p program) {
		want := p.output(t, "reference", small[p])
		check := func(settings ...string) {
			if got := p.output(t, "rewritten", small[p], settings...); got != want {
				t.Errorf("%v:\n%swant\n%s", settings, got, want)
			}
		}
		for _, ranks := range []int{1, 2, 3, 4, 5, 7} {
			n, jitter := fmt.Sprint("N=", ranks), fmt.Sprint("JITTER=", ranks)
			if ranks > 3 && !long {
				n = fmt.Sprint("TEST_IN_PROCESS=", ranks)
			}
			check("MODE=naive", n)
			check("MODE=batched", n, jitter)
			check("MODE=compiled", n, jitter)
		}
	})
}

// At their default sizes, the programs run as processes that talk over TCP. An
// example checks itself; the others have their output on file too.
func TestFullSize(t *testing.T) {
	forEach(t, func(t *testing.T, p program) {
		got := p.launch(t, settings.Compiled)
		if long {
			if batched := p.launch(t, settings.Batched); batched != got {
				t.Errorf("compiled:\n%sbatched:\n%s", got, batched)
			}
		}
		if strings.HasPrefix(string(p), "examples/") {
			return
		}
		want := p.output(t, "reference", "")
		if got != want {
			t.Errorf("got\n%sbut the reference gives\n%s", got, want)
		}
		// Package math rounds differently on other processors.
		if file := contents(t, filepath.Join(root, string(p), "want.txt")); runtime.GOARCH == "amd64" && file != want {
			t.Errorf("the reference gives\n%sbut want.txt has\n%s", want, file)
		}
	})
}

func (p program) launch(t *testing.T, mode settings.Mode, args ...string) string {
	p.require(t)
	t.Helper()
	opts := launch.Options{Settings: settings.Defaults()}
	opts.Ranks, opts.Mode, opts.Transport = 3, mode, settings.TCP
	var stdout, stderr strings.Builder
	status, err := launch.Run(t.Context(), opts, p.binary("rewritten"), args, nil, &stdout, &stderr)
	if status != 0 || err != nil || stdout.Len() == 0 {
		t.Fatalf("%v: status %d, %v\n%s", mode, status, err, &stderr)
	}
	return stdout.String()
}

func TestNASBenchmarksVerify(t *testing.T) {
	for _, p := range []program{"examples/nasft", "examples/nasis", "examples/nasmg"} {
		for _, class := range []string{"S", "W", "A"} {
			if got := p.launch(t, settings.Compiled, "-class", class); !strings.HasSuffix(got, "class "+class+" verified\n") {
				t.Errorf("%s prints\n%s", p, got)
			}
		}
	}
}

// The first of three ranks sends the other two more than their credit, in one strip.
func TestLargeStripsDoNotDeadlock(t *testing.T) {
	if got := program("testdata/programs/sweeps").launch(t, settings.Compiled, "-n", "4", "-depth", "1200000"); !strings.HasSuffix(got, "recurrence 30\n") {
		t.Errorf("got\n%s", got)
	}
}

// The graph is SNAP's ca-GrQc, which is not ours to ship. The scores come from
// an independent implementation.
func TestPageRankOnARealGraph(t *testing.T) {
	file := filepath.Join(root, "..", "shared", "data", "CA-GrQc.txt")
	if _, err := os.Stat(file); err != nil {
		t.Skip(err)
	}
	const want = "14265 0.00144276\n13801 0.00134079\n13929 0.00130541\n21281 0.00117745\n9572 0.00116918\n"
	got := program("examples/pagerank").launch(t, settings.Compiled, file)
	if !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 10 {
		t.Errorf("got\n%swant ten lines that start with\n%s", got, want)
	}
}

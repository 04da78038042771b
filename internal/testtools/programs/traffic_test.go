package programs

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/explain"
)

func (p program) blocks() []*plan.Block {
	return slices.DeleteFunc(slices.Clone(planned.Blocks), func(b *plan.Block) bool {
		return !strings.HasPrefix(b.Pos.Filename, filepath.Join(root, string(p))+string(filepath.Separator))
	})
}

// A change to one of these files is not a fault, but it has to be looked at.
func TestPinned(t *testing.T) {
	forEach(t, func(t *testing.T, p program) {
		const ranks = 4
		s := p.stats(t, "compiled", ranks, small[p])
		got := filepath.ToSlash(explain.New(p.blocks(), filepath.Join(root, string(p))).Summary()) +
			fmt.Sprintf("\n%s on %d ranks: %d messages, %d fences\n", small[p], ranks, s.Messages, s.Fences)
		file := filepath.Join("testdata", strings.ReplaceAll(strings.TrimPrefix(string(p), "testdata/"), "/", "-")+".txt")
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want := contents(t, file); got != want {
			t.Errorf("got\n%sbut %s (which -update rewrites) has\n%s", got, file, want)
		}
	})
}

func TestWhollyCompiled(t *testing.T) {
	forEach(t, func(t *testing.T, p program) {
		blocks := p.blocks()
		if len(blocks) == 0 {
			t.Fatal("no blocks")
		}
		for _, b := range blocks {
			if b.Mode != plan.Compiled {
				t.Errorf("%s stays batched: %s", b.Pos, b.Reason)
			}
		}
		for _, ranks := range []int{1, 3, 4} {
			if s := p.stats(t, "compiled", ranks, small[p]); s.Barriers+s.Parks+s.Fallbacks != 0 {
				t.Errorf("%d ranks: %d barriers, %d parks, %d fallbacks; want none", ranks, s.Barriers, s.Parks, s.Fallbacks)
			}
		}
	})
}

func TestPartitioningMakesUpForShuffling(t *testing.T) {
	bytes := func(args string) float64 {
		return float64(program("examples/fem").stats(t, "compiled", 8, "-n 24 -tolerance 1e-5 "+args).Bytes)
	}
	good := bytes("-shuffle=false -partition none")
	for _, by := range []string{"coordinates", "adjacency"} {
		if ratio := bytes("-partition "+by) / good; ratio > 1.5 {
			t.Errorf("by %s: %.2f times the bytes of a well-numbered mesh; want at most 1.5", by, ratio)
		}
	}
}

func TestFencesDoNotGrowWithSteps(t *testing.T) {
	for _, p := range []program{
		"examples/channel", "examples/nbody", "examples/pagerank", "examples/wave",
		"testdata/programs/cg", "testdata/programs/gather", "testdata/programs/heat2d",
		"testdata/programs/life", "testdata/programs/pagerank", "testdata/programs/redblack",
	} {
		if _, built := small[p]; !built {
			continue
		}
		few, many := p.stats(t, "compiled", 4, small[p]+" -steps 3"), p.stats(t, "compiled", 4, small[p]+" -steps 12")
		if many.Fences != few.Fences || many.Messages <= few.Messages {
			t.Errorf("%s: 3 steps take %d fences and %d messages, and 12 take %d and %d",
				p, few.Fences, few.Messages, many.Fences, many.Messages)
		}
	}
}

func TestFigure(t *testing.T) {
	const figure program = "testdata/programs/figure"
	source := strings.Split(contents(t, filepath.Join(root, string(figure), "main.go")), "\n")
	lineOf := func(text string) int {
		return 1 + slices.IndexFunc(source, func(line string) bool { return strings.Contains(line, text) })
	}
	indexKnown, work := map[string]int{"a": lineOf("j := partner"), "c": lineOf("k := partner")}, lineOf("x := work(i)")

	tags := map[int]bool{}
	for _, arc := range figure.blocks()[0].Arcs {
		if arc.Strategy == plan.Local {
			continue
		}
		tags[arc.Tag] = true
		if known, line := indexKnown[arc.Array], arc.Request.Line; known == 0 || line < known || line >= work {
			t.Errorf("%s is requested after line %d; want from %d to %d", arc.Array, line, known, work-1)
		}
	}
	if len(tags) != 2 {
		t.Errorf("the tags are %v; want two", tags)
	}

	compiled, naive := figure.stats(t, "compiled", 4, ""), figure.stats(t, "naive", 4, "")
	if 100*compiled.Messages > naive.Messages || compiled.Barriers != 0 {
		t.Errorf("compiled: %d messages and %d barriers; naive: %d messages", compiled.Messages, compiled.Barriers, naive.Messages)
	}
}

// The ranks work together only if each passes on its last row in strips.
func TestWavefrontIsPipelined(t *testing.T) {
	const seams, row = 2, 4 * 1600
	arcs := program("examples/align").stats(t, "compiled", seams+1, "-n 1600").Arcs
	if len(arcs) != 1 || arcs[0].Messages < seams*8 || arcs[0].Messages > seams*20 || arcs[0].Bytes > seams*row*5/2 {
		t.Errorf("the arcs carry %+v", arcs)
	}
}

// oneStep returns the messages that a step of heat2d adds, by sender and receiver.
func oneStep(t *testing.T, ranks int) map[[2]int]int64 {
	const heat program = "testdata/programs/heat2d"
	added := map[[2]int]int64{}
	for sign, args := range map[int64]string{+1: "-n 64 -steps 4", -1: "-n 64 -steps 3"} {
		for _, pair := range heat.stats(t, "compiled", ranks, args).Pairs {
			added[[2]int{pair.From, pair.To}] += sign * pair.Messages
		}
	}
	maps.DeleteFunc(added, func(_ [2]int, n int64) bool { return n == 0 })
	return added
}

// So the busiest rank sends four messages a step, at 256 ranks as at 16.
func TestStencilStepSendsOneMessageToEachNeighbour(t *testing.T) {
	for _, side := range []int{2, 4, 16} {
		want := map[[2]int]int64{}
		for rank := range side * side {
			if right := rank + 1; right%side != 0 {
				want[[2]int{rank, right}], want[[2]int{right, rank}] = 1, 1
			}
			if below := rank + side; below < side*side {
				want[[2]int{rank, below}], want[[2]int{below, rank}] = 1, 1
			}
		}
		if got := oneStep(t, side*side); !maps.Equal(got, want) {
			t.Errorf("%d ranks:\n got %v\nwant %v", side*side, got, want)
		}
	}
}

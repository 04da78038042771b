package launch

import (
	"maps"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/commopt/commopt/internal/job/control"
)

func TestAFunctionStartsAtItsFirstSampledLine(t *testing.T) {
	block, plain := &profile.Function{StartLine: 69}, &profile.Function{StartLine: 10}
	startAtFirstLine(&profile.Profile{Location: []*profile.Location{
		{Line: []profile.Line{{Function: block, Line: 62}, {Function: plain, Line: 12}}},
		{Line: []profile.Line{{Function: block, Line: 33}, {Function: plain}}},
	}})
	if block.StartLine != 33 || plain.StartLine != 10 {
		t.Errorf("the functions start at %d and %d, want 33 and 10", block.StartLine, plain.StartLine)
	}
}

func TestAHelperIsInItsOwnFile(t *testing.T) {
	f := &profile.Function{Filename: "/src/main.go[main.at@main.go:17]"}
	if nameFiles(&profile.Profile{Function: []*profile.Function{f}}); f.Filename != "/src/main.go" {
		t.Errorf("it is in %s", f.Filename)
	}
}

func TestABlockThatWasPutOffGetsItsOwnCallers(t *testing.T) {
	at := func(name string) *profile.Location {
		return &profile.Location{Address: 25, Line: []profile.Line{{Function: &profile.Function{Name: name}}}}
	}
	chain, innocent := at(runsChain), at("main.innocent")
	p := &profile.Profile{Sample: []*profile.Sample{
		{Value: []int64{10}, Location: []*profile.Location{at("math.Exp"), at("main.smooth[go.shape.int].func1"), chain, innocent}},
		{Value: []int64{1}, Location: []*profile.Location{chain, innocent}},
		{Value: []int64{2}, Location: []*profile.Location{innocent}},
	}}
	restoreCallers(p, []control.Origin{
		{Function: "main.smooth[...].func1", Entry: 20, Calls: []control.Call{{Function: "main.coarse"}}, Threads: 1},
		{Function: "main.smooth[...].func1", Entry: 20, Calls: []control.Call{{Function: "main.fine"}}, Threads: 2},
		{Function: "main.smooth[...].func1", Entry: 10, Calls: []control.Call{{Function: "main.floats"}}, Threads: 2},
		{Function: "main.smooth[...].func1", Entry: 30, Calls: []control.Call{{Function: "main.bytes"}}, Threads: 2},
	})
	byRoot := make(map[string]int64)
	for _, s := range p.Sample {
		byRoot[path.Ext(s.Location[len(s.Location)-1].Line[0].Function.Name)] += s.Value[0]
	}
	if want := (map[string]int64{".coarse": 3, ".fine": 7, ".innocent": 3}); !maps.Equal(byRoot, want) {
		t.Errorf("got %v, want %v", byRoot, want)
	}
	if source, err := os.ReadFile("../../../runtime/internal/chain/chain.go"); !strings.Contains(string(source), "*Chain) "+path.Ext(runsChain)[1:]+"(") {
		t.Errorf("the runtime has no %s: %v", runsChain, err)
	}
}

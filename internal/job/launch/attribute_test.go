package launch

import (
	"testing"

	"github.com/google/pprof/profile"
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

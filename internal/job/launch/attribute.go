package launch

import (
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/commopt/commopt/internal/job/inlined"
)

// nameFiles takes the calls of inlined helpers out of the paths, so that pprof finds the source.
func nameFiles(p *profile.Profile) {
	for _, f := range p.Function {
		f.Filename, _ = inlined.Split(f.Filename)
	}
}

// startAtFirstLine lets pprof -list show all lines of a function. A compiled block
// starts where the original ends, and has the lines of its helpers too.
func startAtFirstLine(p *profile.Profile) {
	for _, location := range p.Location {
		for _, l := range location.Line {
			if l.Line > 0 {
				l.Function.StartLine = min(l.Function.StartLine, l.Line)
			}
		}
	}
}

const runtimePath = "github.com/commopt/commopt/runtime/"

func isUsers(l profile.Line) bool { return !strings.HasPrefix(l.Function.Name, runtimePath) }

// foldInlined gives a user's line the time of the runtime's code that is inlined there, such as a vector's load.
func foldInlined(p *profile.Profile) {
	for _, l := range p.Location {
		l.Line = l.Line[max(0, slices.IndexFunc(l.Line, isUsers)):]
	}
}

// chargeCallers gives a user's line what the runtime allocates for it. Otherwise all arrays would come from one function.
func chargeCallers(p *profile.Profile) {
	foldInlined(p)
	for _, s := range p.Sample {
		first := slices.IndexFunc(s.Location, func(l *profile.Location) bool { return slices.ContainsFunc(l.Line, isUsers) })
		s.Location = s.Location[max(0, first):]
	}
}

package launch

import (
	"regexp"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/commopt/commopt/internal/job/control"
)

const runsChain = runtimePath + "internal/chain.(*Chain).runSome"

// The profiler spells out type arguments, and the runtime does not.
var typeArguments = regexp.MustCompile(`\[.*\]`)

// restoreCallers gives the samples of a block that was put off the calls that led to it, in place of the one that happened
// to end its chain. If several did, each gets the share of its threads.
func restoreCallers(p *profile.Profile, origins []control.Origin) {
	type origin struct {
		stack   []*profile.Location
		threads int64
	}
	byCode, totals := make(map[string][]origin), make(map[string]int64)
	for _, o := range origins {
		code := typeArguments.ReplaceAllString(o.Function, "")
		byCode[code] = append(byCode[code], origin{addCalls(p, o.Calls), o.Threads})
		totals[code] += o.Threads
	}
	var samples []*profile.Sample
	for _, s := range p.Sample {
		inChain, code := cutAtChain(s.Location)
		if totals[code] == 0 {
			samples = append(samples, s)
			continue
		}
		given, threads := make([]int64, len(s.Value)), int64(0)
		for _, o := range byCode[code] {
			part := *s
			part.Location, part.Value = slices.Concat(inChain, o.stack), make([]int64, len(s.Value))
			threads += o.threads
			for k, whole := range s.Value { // so rounded that the parts add up
				part.Value[k] = int64(float64(whole)*(float64(threads)/float64(totals[code]))) - given[k]
				given[k] += part.Value[k]
			}
			samples = append(samples, &part)
		}
	}
	p.Sample = samples
}

// cutAtChain returns a stack without the callers of a chain, and the outermost function of the user's in that chain, if any.
func cutAtChain(stack []*profile.Location) (_ []*profile.Location, code string) {
	for depth, l := range stack {
		for _, line := range l.Line {
			if isUsers(line) {
				code = line.Function.Name
			} else if line.Function.Name == runsChain {
				return stack[:depth+1], typeArguments.ReplaceAllString(code, "")
			}
		}
	}
	return stack, ""
}

// addCalls returns new locations for some calls, in the functions of p where it has them.
func addCalls(p *profile.Profile, calls []control.Call) (stack []*profile.Location) {
	for _, c := range calls {
		k := slices.IndexFunc(p.Function, func(f *profile.Function) bool { return f.Name == c.Function && f.Filename == c.File })
		if k < 0 {
			k = len(p.Function)
			p.Function = append(p.Function, &profile.Function{ID: uint64(k + 1), Name: c.Function, SystemName: c.Function, Filename: c.File, StartLine: int64(c.Line)})
		}
		l := &profile.Location{ID: uint64(len(p.Location) + 1), Line: []profile.Line{{Function: p.Function[k], Line: int64(c.Line)}}}
		stack, p.Location = append(stack, l), append(p.Location, l)
	}
	return stack
}

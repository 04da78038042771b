package launch

import (
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/commopt/commopt/internal/job/control"
)

const runsChain = runtimePath + "internal/chain.(*Chain).runSome"

// restoreCallers gives the samples of a block that was put off the calls that led to it, in place of the one that happened
// to end its chain. If several did, each gets the share of its threads.
func restoreCallers(p *profile.Profile, origins []control.Origin) {
	type origin struct {
		stack   []*profile.Location
		threads int64
	}
	byCode, totals := make(map[uint64][]origin), make(map[uint64]int64)
	for _, o := range origins {
		byCode[o.Entry] = append(byCode[o.Entry], origin{addCalls(p, o.Calls), o.Threads})
		totals[o.Entry] += o.Threads
	}
	var samples []*profile.Sample
	for _, s := range p.Sample {
		inChain, block := cutAtChain(s.Location)
		code := entryOf(block, origins)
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

// cutAtChain returns a stack without the callers of a chain, and the outermost place of the user's in that chain, or nil.
func cutAtChain(stack []*profile.Location) (_ []*profile.Location, block *profile.Location) {
	for depth, l := range stack {
		if slices.ContainsFunc(l.Line, func(line profile.Line) bool { return line.Function.Name == runsChain }) {
			return stack[:depth+1], block
		} else if slices.ContainsFunc(l.Line, isUsers) {
			block = l
		}
	}
	return stack, nil
}

// entryOf returns that of the code which holds a place, or 0. The runtime's name for a function lacks its type arguments.
func entryOf(l *profile.Location, origins []control.Origin) (entry uint64) {
	if l == nil {
		return 0
	}
	name, _, _ := strings.Cut(l.Line[len(l.Line)-1].Function.Name, "[")
	for _, o := range origins {
		if own, _, _ := strings.Cut(o.Function, "["); own == name && o.Entry <= l.Address {
			entry = max(entry, o.Entry)
		}
	}
	return entry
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

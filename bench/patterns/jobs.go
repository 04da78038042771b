package main

import (
	"slices"
	"strings"
	"time"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
)

// delay is the slow link's, one way.
const delay = time.Millisecond

// A level is a set of optimizations.
type level struct{ title, mode, disable, transport string }

var (
	naive     = level{"naive", "naive", "deep", "tcp"}
	coalesced = level{"coalesced", "compiled", "hoist,push,schedule", "tcp"}
	hoisted   = level{"plus hoisting", "compiled", "push,schedule", "tcp"}
	complete  = level{"plus push and schedules", "compiled", "deep", "tcp"}

	levels = []level{naive, coalesced, hoisted, complete}
)

func (l level) folder() string { return "without-" + l.disable }

func (l level) build(r *rig.Rig) error {
	return r.BuildPar(l.folder(), "-disable="+l.disable, "./bench/patterns/probe", "./bench/kernels/heat2d")
}

func build(r *rig.Rig) error {
	if err := r.BuildGo("./bench/patterns/slowlink"); err != nil {
		return err
	}
	for _, l := range []level{coalesced, hoisted, complete} {
		if err := l.build(r); err != nil {
			return err
		}
	}
	return nil
}

// on returns the command that runs a program, which is a binary's name and its
// arguments, on this host.
func (l level) on(r *rig.Rig, program string) rig.Command { return l.launch(r, nil, program) }

// behind is like on, with a relay between the ranks.
func (l level) behind(r *rig.Rig, oneWay time.Duration, program string) rig.Command {
	return l.launch(r, []string{r.Path("slowlink"), "-delay", oneWay.String()}, program)
}

func (l level) launch(r *rig.Rig, wrapper []string, program string) rig.Command {
	words := strings.Fields(program)
	words[0] = r.Path(l.folder(), words[0])
	return r.Launch(2, l.transport, slices.Concat([]string{"-mode", l.mode}, wrapper, words)...)
}

// times runs jobs in turn, and returns each one's milliseconds per step.
func times(r *rig.Rig, jobs ...rig.Command) ([]table.Series, error) {
	all := make([]table.Series, len(jobs))
	order := make([]int, len(jobs))
	for i := range order {
		order[i] = i
	}
	for round := range r.Rounds {
		for _, i := range rig.Turns(round, order) {
			t, err := r.Time(jobs[i])
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], t.Milliseconds)
		}
	}
	return all, nil
}

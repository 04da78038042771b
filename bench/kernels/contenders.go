package main

import (
	"fmt"
	"slices"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
)

const ranks = 2

// A contender is one way to run a kernel.
type contender string

const (
	par       contender = "par"
	parAlone  contender = "par-alone" // on one rank
	plain     contender = "plain"
	c         contender = "c"
	cShortcut contender = "c-shortcut"
	petsc     contender = "petsc"
)

// An entry is a job that is measured in each round. Tables may share one.
type entry struct {
	kernel    kernel
	contender contender
	transport string // empty on one rank
	enlarged  bool   // such a job is long, and runs in the first round only
}

type sample struct{ milliseconds, megabytes, jobSeconds table.Series }

type bench struct {
	*rig.Rig
	kernels    []kernel
	transports []string
	hasMPI     bool
	petscFlags []string // for the C compiler; nil without PETSc
	samples    map[entry]*sample
}

func (b *bench) canRun(who contender) bool {
	switch who {
	case c, cShortcut:
		return b.hasMPI
	case petsc:
		return b.petscFlags != nil
	}
	return true
}

// entries returns, for each kernel, the jobs that the tables need and that can run.
func (b *bench) entries(tables []report) [][]entry {
	all := make([][]entry, len(b.kernels))
	for i, k := range b.kernels {
		for _, t := range tables {
			for _, e := range t.needs(b, k) {
				if k.isIn(t.name) && b.samples[e] == nil && b.canRun(e.contender) {
					b.samples[e] = new(sample)
					all[i] = append(all[i], e)
				}
			}
		}
		// Jobs that are compared run close together.
		slices.SortStableFunc(all[i], func(x, y entry) int {
			return slices.Index(b.transports, x.transport) - slices.Index(b.transports, y.transport)
		})
	}
	return all
}

// cBinary names k's C program, which has the link's delay compiled in.
func (k kernel) cBinary() string { return fmt.Sprint(k.program, "-c-", k.delay.Microseconds()) }

func (b *bench) build(entries []entry) error {
	if err := b.BuildGo("./bench/kernels/plain", "./bench/patterns/slowlink"); err != nil {
		return err
	}
	var packages []string
	built := map[string]bool{}
	for _, e := range entries {
		k := e.kernel
		packages = append(packages, "./bench/kernels/"+k.program)
		if e.contender != k.peer() || built[k.cBinary()] {
			continue
		}
		built[k.cBinary()] = true
		flags := []string{"-march=native", fmt.Sprint("-DDELAY=", k.delay.Seconds())}
		if e.contender == petsc {
			flags = append(flags, b.petscFlags...)
		}
		if err := b.BuildC(k.cBinary(), "bench/kernels/peer/"+k.program+".c", flags...); err != nil {
			return err
		}
	}
	slices.Sort(packages)
	return b.BuildPar("par", slices.Compact(packages)...)
}

func (b *bench) command(e entry) rig.Command {
	k := e.kernel
	if e.enlarged {
		k = k.enlarged()
	}
	job := func(start ...string) []string { return append(start, k.arguments()...) }
	ours, theirs := b.Path("par", k.program), b.Path(k.cBinary())
	switch e.contender {
	case par:
		if k.delay > 0 {
			return b.Launch(ranks, e.transport, job(b.Path("slowlink"), "-delay", k.delay.String(), ours)...)
		}
		return b.Launch(ranks, e.transport, job(ours)...)
	case parAlone:
		return b.Launch(1, "auto", job(ours)...)
	case plain:
		return job(b.Path("plain"), k.program)
	case cShortcut:
		return b.LaunchMPI(ranks, e.transport, job(theirs, k.shortcutFlag)...)
	case petsc: // it allocates for itself, so malloc has to ask for the huge pages
		return b.LaunchMPI(ranks, e.transport, job("-x", "GLIBC_TUNABLES=glibc.malloc.hugetlb=1", theirs)...)
	}
	return b.LaunchMPI(ranks, e.transport, job(theirs)...)
}

func (b *bench) measure(entries []entry) error {
	for round := range b.Rounds {
		for _, e := range rig.Turns(round, entries) {
			if e.enlarged && round > 0 {
				continue
			}
			t, err := b.Time(b.command(e))
			if err != nil {
				return err
			}
			s := b.samples[e]
			s.milliseconds = append(s.milliseconds, t.Milliseconds/float64(max(e.kernel.iterations, 1)))
			s.jobSeconds = append(s.jobSeconds, t.Wall.Seconds())
			if t.Megabytes > 0 {
				s.megabytes = append(s.megabytes, t.Megabytes)
			}
		}
	}
	return nil
}

// sample returns what was measured of e, which is nothing if it could not run.
func (b *bench) sample(e entry) sample {
	if s := b.samples[e]; s != nil {
		return *s
	}
	return sample{}
}

func (b *bench) times(k kernel, who contender, transport string) table.Series {
	return b.sample(entry{k, who, transport, false}).milliseconds
}

// ratios returns par's time over that of k's peer, round by round.
func (b *bench) ratios(k kernel, transport string) table.Series {
	return b.times(k, par, transport).Over(b.times(k, k.peer(), transport))
}

package rendezvous

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// Launchers start each other: srun starts mpirun's daemons, and a task of srun's
// may run srun or sbatch. Each passes on the variables of those around it, so a
// process can have those of several, of which only the innermost's are its own.

// innermost returns nil if all the variables are left over from another job.
func innermost(present []*launcher) (*Placement, error) {
	starter, present := findStarter(present)
	switch {
	case starter.isSlurmScript():
		return nil, nil
	case starter.name == slurmDaemon && slices.Contains(present, srun):
		return srun.place()
	case starter.name == hydraDaemon && slices.ContainsFunc(present, (*launcher).isPMI):
		p, err := present[slices.IndexFunc(present, (*launcher).isPMI)].place()
		if err == nil {
			p.ids = starter.option("--control-port") // mpiexec's own address: no variable names the job
		}
		return p, err
	}
	return chooseByVariables(present)
}

// The names of two launchers' processes on a host, as Linux shortens them.
const (
	slurmDaemon = "slurmstepd"
	hydraDaemon = "hydra_pmi_proxy"
)

// findStarter returns the nearest ancestor that lacks some launchers' variables,
// and so has set them, with those launchers. One that cannot be seen lacks them all.
func findStarter(present []*launcher) (process, []*launcher) {
	p := readProcess("self")
	for {
		p = readProcess(p.parent)
		if own := slices.DeleteFunc(slices.Clone(present), p.carries); len(own) > 0 {
			return p, own
		}
		if p.name == hydraDaemon { // inside another's job, its variables may come out the same
			return p, present
		}
	}
}

// carries reports whether p was started with the same variables of l's as this process has.
func (p process) carries(l *launcher) bool {
	return !slices.ContainsFunc(append([]string{l.rank, l.sign()}, l.job...), func(name string) bool {
		return p.environment[name] != os.Getenv(name) && (name != pmixJobVariable || l == pmix) // which several set
	})
}

// isSlurmScript reports whether p runs a batch script or salloc's shell, which is no
// task. Its title is such as "slurmstepd: [17.batch]".
func (p process) isSlurmScript() bool {
	title := strings.Join(p.args, " ")
	return p.name == slurmDaemon && (strings.Contains(title, ".batch]") || strings.Contains(title, ".interactive]"))
}

// chooseByVariables goes by the table's order. If that is wrong for a job of
// several, two processes take one rank, and the job fails. But it would go
// unnoticed for a job of one.
func chooseByVariables(present []*launcher) (*Placement, error) {
	var all []*Placement
	for _, l := range present {
		p, err := l.place()
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	if i := slices.Index(present, pmiByDescriptor); i >= 0 && len(all) > 1 && yieldsToOthers(all[i], all) {
		all = slices.Delete(all, i, i+1)
	}
	first := all[0]
	var borrowed []string
	for _, other := range all[1:] {
		switch {
		case first.Ranks == 1 && (other.Ranks > 1 || other.Rank > 0):
			return nil, fmt.Errorf("either %v, or %v: one has passed on the other's variables. "+
				"Unset the outer one's, %s or %s, before the inner one starts", first, other, first.sign(), other.sign())
		case first.isPMI() && (other.Ranks == first.Ranks || other.Ranks == 0 || first.Ranks == 0):
			borrowed = append(borrowed, other.ids...) // it may be the one that serves PMI
		}
	}
	if borrowed != nil {
		first.ids = borrowed
	}
	return first, nil
}

// yieldsToOthers reports whether PMI's variables are left over, or are only srun's again.
func yieldsToOthers(pmi *Placement, all []*Placement) bool {
	step := slices.IndexFunc(all, func(p *Placement) bool { return p.launcher == srun })
	if step >= 0 && os.Getenv(pmiJobVariable) != "" {
		return !hasPMIDescriptor() || all[step].agreesWithPMI()
	}
	return pmi.Ranks == 1 && !hasPMIDescriptor()
}

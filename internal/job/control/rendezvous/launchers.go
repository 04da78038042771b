package rendezvous

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
)

// A launcher is known by the variables that it sets.
type launcher struct {
	name       string
	rank, size string   // size is empty if the launcher does not tell it
	job        []string // together they tell a job from others that run at the same time
}

const pmixJobVariable = "PMIX_NAMESPACE"

var (
	pmiByDescriptor = &launcher{"a PMI launcher", "PMI_RANK", "PMI_SIZE", []string{pmiJobVariable}}
	pmiByPort       = &launcher{"a PMI launcher", pmiIDVariable, "", nil} // the port tells the rest
	pmix            = &launcher{"a PMIx launcher", "PMIX_RANK", "", []string{pmixJobVariable}}

	// A batch script has SLURM_PROCID and SLURM_NTASKS too, but only a step has this size.
	srun = &launcher{"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", []string{"SLURM_JOB_ID", "SLURM_STEP_ID"}}
)

// It is usual for a launcher to be started by one that comes later here.
var launchers = []*launcher{
	// Open MPI 4 has only 16 bits for a job's number, but gives each job a random key too.
	{"Open MPI's mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", []string{pmixJobVariable, "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"}},
	pmiByDescriptor,
	pmiByPort,
	{"MVAPICH's mpirun_rsh", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", []string{"MPIRUN_ID"}},
	{"jsrun", "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", []string{pmixJobVariable}},
	{"Flux", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", []string{"FLUX_JOB_ID"}},
	{"Cray PALS", "PALS_RANKID", "", []string{"PALS_APID"}},
	{"aprun", "ALPS_APP_PE", "", []string{"ALPS_APP_ID"}},
	srun,
	pmix,
}

func (l *launcher) isPMI() bool { return l == pmiByDescriptor || l == pmiByPort }

// sign is the variable without which the others mean nothing.
func (l *launcher) sign() string {
	if l == pmiByPort {
		return pmiPortVariable
	}
	return cmp.Or(l.size, l.rank)
}

func (l *launcher) isPresent() bool { return os.Getenv(l.rank) != "" && os.Getenv(l.sign()) != "" }

// A Placement is what another launcher says of this process.
type Placement struct {
	*launcher
	Rank, Ranks int      // Ranks is zero if the launcher does not say
	ids         []string // of the job; nil if the launcher does not number it
}

// Detect returns nil unless another launcher has started this process. It changes nothing.
func Detect() (*Placement, error) {
	if text := os.Getenv(aloneVariable); text != "" {
		if _, err := strconv.ParseBool(text); err != nil {
			return nil, fmt.Errorf("invalid value %q for %s: want 1 or 0", text, aloneVariable)
		}
	}
	present := slices.DeleteFunc(slices.Clone(launchers), func(l *launcher) bool { return !l.isPresent() })
	if len(present) == 0 || isToldAlone() {
		return nil, nil
	}
	p, err := innermost(present)
	if p != nil && p.hasSlurmsTerminal() && isTyped() {
		return nil, nil
	}
	return p, err
}

func isToldAlone() bool {
	alone, _ := strconv.ParseBool(os.Getenv(aloneVariable))
	return alone
}

func (l *launcher) place() (p *Placement, err error) {
	p = &Placement{launcher: l}
	if p.Rank, err = number(l.rank, 0); err != nil {
		return nil, err
	}
	if l.size != "" {
		if p.Ranks, err = number(l.size, p.Rank+1); err != nil {
			return nil, err
		}
	}
	for _, variable := range l.job {
		if id := os.Getenv(variable); id != "" {
			p.ids = append(p.ids, id)
		}
	}
	return p, nil
}

func number(variable string, least int) (int, error) {
	text := os.Getenv(variable)
	value, err := strconv.Atoi(text)
	if err != nil || value < least {
		return 0, fmt.Errorf("invalid value %q for %s: want a number from %d", text, variable, least)
	}
	return value, nil
}

func (p *Placement) String() string {
	if p.Ranks == 0 {
		return fmt.Sprintf("%s started this process as rank %d", p.name, p.Rank)
	}
	return fmt.Sprintf("%s started this process as rank %d of %d", p.name, p.Rank, p.Ranks)
}

// hasSlurmsTerminal reports whether p is the one task to which srun --pty gives the keyboard.
func (p *Placement) hasSlurmsTerminal() bool {
	return p.launcher == srun && p.Rank == 0 && os.Getenv("SLURM_PTY_PORT") != ""
}

// CheckAlone is for a process that would start a job of its own.
func CheckAlone() error {
	p, err := Detect()
	if err != nil || p == nil || p.Ranks == 1 || p.hasSlurmsTerminal() {
		return err
	}
	return fmt.Errorf("%v, and each would start a job of its own. Give that launcher the binary from `commopt build`, "+
		"or set %s=1 if separate jobs are what you want", p, aloneVariable)
}

// forgetJob keeps this process's children from taking themselves for its rank,
// or starting as many ranks again.
func forgetJob() {
	for _, l := range launchers {
		_ = os.Unsetenv(l.sign())
	}
	_, _, _ = os.Unsetenv(pmiDescriptorVariable), os.Unsetenv(ranksVariable), os.Unsetenv(claimVariable)
}

package seating

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// A launcher is known by the variables that it sets.
type launcher struct {
	name       string
	rank, size string   // size is empty if the launcher does not tell it
	job        []string // together they tell a job from others that run at the same time
}

// A launcher may be started by one that comes later here, and pass on its variables.
var launchers = []launcher{
	{"Open MPI's mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", []string{"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"}},
	{pmiLauncher, "PMI_RANK", "PMI_SIZE", nil},
	{"MVAPICH's mpirun_rsh", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", nil},
	{"jsrun", "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", []string{"PMIX_NAMESPACE"}},
	{"Flux", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", []string{"FLUX_JOB_ID"}},
	{"Cray PALS", "PALS_RANKID", "", []string{"PALS_APID"}},
	{"aprun", "ALPS_APP_PE", "", []string{"ALPS_APP_ID"}},
	// A batch script has SLURM_PROCID and SLURM_NTASKS too, but only a step has this size.
	{"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", []string{"SLURM_JOB_ID", "SLURM_STEP_ID"}},
	{"a PMIx launcher", "PMIX_RANK", "", []string{"PMIX_NAMESPACE"}},
}

const pmiLauncher = "a PMI launcher"

// A Placement is what another launcher says of this process.
type Placement struct {
	Launcher    string
	Rank, Ranks int // Ranks is zero if the launcher does not say
	job         string
}

// Detect returns nil unless the environment shows another launcher. It changes nothing.
func Detect() (*Placement, error) {
	if text := os.Getenv(aloneVariable); text != "" {
		if alone, err := strconv.ParseBool(text); err != nil {
			return nil, fmt.Errorf("invalid value %q for %s: want 1 or 0", text, aloneVariable)
		} else if alone {
			return nil, nil
		}
	}
	for _, l := range launchers {
		if os.Getenv(l.rank) != "" && os.Getenv(cmp.Or(l.size, l.rank)) != "" {
			return l.place()
		}
		if l.name == pmiLauncher && os.Getenv(pmiPortVariable) != "" && os.Getenv(pmiIDVariable) != "" {
			return launcher{name: pmiLauncher, rank: pmiIDVariable}.place() // the port tells the rest
		}
	}
	return nil, nil
}

func (l launcher) place() (p *Placement, err error) {
	p = &Placement{Launcher: l.name}
	if p.Rank, err = number(l.rank, 0); err != nil {
		return nil, err
	}
	if l.size != "" {
		if p.Ranks, err = number(l.size, p.Rank+1); err != nil {
			return nil, err
		}
	}
	var ids []string
	for _, variable := range l.job {
		ids = append(ids, os.Getenv(variable))
	}
	p.job = strings.Join(ids, " ")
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
		return fmt.Sprintf("%s started this process as rank %d", p.Launcher, p.Rank)
	}
	return fmt.Sprintf("%s started this process as rank %d of %d", p.Launcher, p.Rank, p.Ranks)
}

// CheckAlone is for a process that would start a job of its own.
func CheckAlone() error {
	p, err := Detect()
	if err != nil || p == nil || p.Ranks == 1 {
		return err
	}
	return fmt.Errorf("%v, and each would start a job of its own. Give that launcher the binary from `commopt build`, "+
		"or set %s=1 if separate jobs are what you want", p, aloneVariable)
}

// forgetLaunchers keeps this process's children from taking themselves for its rank.
func forgetLaunchers() {
	for _, l := range launchers {
		_ = os.Unsetenv(cmp.Or(l.size, l.rank))
	}
	for _, variable := range []string{pmiDescriptorVariable, pmiPortVariable} {
		_ = os.Unsetenv(variable)
	}
}

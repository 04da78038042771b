package rendezvous

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/commopt/commopt/internal/job/control/settings"
)

// descend gives this process ancestors, nearest first. Each is a name, and then
// words: those with "=" are its environment, and the others its arguments.
func descend(t *testing.T, typed bool, ancestors ...string) {
	files := fstest.MapFS{"self/stat": {Data: []byte("9 (a) b) S 100 7 7 0")}}
	if typed {
		files["self/stat"].Data = []byte("9 (a) b) S 100 9 7 34816")
	}
	for i, ancestor := range ancestors {
		id, words := strconv.Itoa(100+i), strings.Fields(ancestor)
		lists := map[bool]string{}
		for _, word := range words {
			lists[strings.Contains(word, "=")] += word + "\x00"
		}
		files[id+"/stat"] = &fstest.MapFile{Data: fmt.Appendf(nil, "%s (%s) S %d 7 7 0", id, words[0], 101+i)}
		files[id+"/cmdline"], files[id+"/environ"] = &fstest.MapFile{Data: []byte(lists[false])}, &fstest.MapFile{Data: []byte(lists[true])}
	}
	t.Cleanup(func(real fs.FS) func() { return func() { proc = real } }(proc))
	proc = files
}

// A sample is one launcher's variables, for rank %[1]d of %[2]d in job %[3]d, and its process on a host.
type sample struct{ variables, daemon string }

var samples = map[string]sample{
	"mpirun":  {"OMPI_COMM_WORLD_RANK=%[1]d OMPI_COMM_WORLD_SIZE=%[2]d PMIX_RANK=%[1]d PMIX_NAMESPACE=%[3]d OMPI_MCA_ess_base_jobid=%[3]d", "orted"},
	"hydra":   {"PMI_RANK=%[1]d PMI_SIZE=%[2]d PMI_FD=99 UNUSED=%[3]d", "hydra_pmi_proxy --control-port login:%d"},
	"mvapich": {"MV2_COMM_WORLD_RANK=%[1]d MV2_COMM_WORLD_SIZE=%[2]d MPIRUN_ID=%[3]d", "mpispawn"},
	"jsrun":   {"JSM_NAMESPACE_RANK=%[1]d JSM_NAMESPACE_SIZE=%[2]d PMIX_RANK=%[1]d PMIX_NAMESPACE=%[3]d", "jsmd"},
	"flux":    {"FLUX_TASK_RANK=%[1]d FLUX_JOB_SIZE=%[2]d FLUX_JOB_ID=f%[3]d PMI_RANK=%[1]d PMI_SIZE=%[2]d PMI_FD=99", "flux-shell"},
	"pals":    {"PALS_RANKID=%[1]d COMMOPT_N=%[2]d PALS_APID=%[3]d", "palsd"},
	"aprun":   {"ALPS_APP_PE=%[1]d COMMOPT_N=%[2]d ALPS_APP_ID=%[3]d", "apshepherd"},
	"pmix":    {"PMIX_RANK=%[1]d COMMOPT_N=%[2]d PMIX_NAMESPACE=%[3]d", "prted"},
	"srun":    {"SLURM_PROCID=%[1]d SLURM_STEP_NUM_TASKS=%[2]d SLURM_JOB_ID=5 SLURM_STEP_ID=%[3]d", "slurmstepd [5.%d]"},
	"pmi2": {
		"SLURM_PROCID=%[1]d SLURM_STEP_NUM_TASKS=%[2]d SLURM_JOB_ID=5 SLURM_STEP_ID=%[3]d PMI_RANK=%[1]d PMI_SIZE=%[2]d PMI_JOBID=5.%[3]d PMI_FD=99",
		"slurmstepd [5.%d]",
	},
}

func (s sample) at(rank, ranks, job int) string {
	return " " + fmt.Sprintf(s.variables, rank, ranks, job)
}

// starter is the launcher's process, inside another's job. Only Slurm's has an environment of its own.
func (s sample) starter(job int, outer string) string {
	if strings.HasPrefix(s.daemon, "slurmstepd") {
		outer = ""
	}
	return strings.ReplaceAll(s.daemon, "%d", strconv.Itoa(job)) + " " + outer
}

const meeting = " COMMOPT_SECRET=s COMMOPT_RENDEZVOUS=node1:7000"

// whoAmI returns the process's place or its error, and the secret of its job.
func whoAmI(t *testing.T, variables string) (place, secret string) {
	member, job, err := take(t, strings.Fields(variables)...)
	switch {
	case err != nil:
		return err.Error(), ""
	case member == nil:
		return fmt.Sprint("alone with ", job.Ranks), ""
	}
	return fmt.Sprintf("rank %d of %d", member.Rank, job.Ranks), member.Secret
}

func TestEachLauncherInsideEach(t *testing.T) {
	for outerName, outer := range samples {
		for innerName, inner := range samples {
			for _, outerRanks := range []int{1, 2, 4} {
				if innerName == "jsrun" && outerName == "jsrun" && outerRanks == 4 {
					continue // rank 0 has the outer job's place again, is taken for PMIx's, and asks for the size
				}
				around := strings.ReplaceAll(outer.at(0, outerRanks, 1), "COMMOPT_N", "UNUSED")
				secrets := map[string]int{}
				for _, job := range []int{2, 3} {
					for _, rank := range []int{0, 3} {
						all := around + inner.at(rank, 4, job) + meeting
						descend(t, false, "sh"+all, inner.starter(job, around))
						place, secret := whoAmI(t, all)
						if secrets[secret] += job; place != fmt.Sprintf("rank %d of 4", rank) {
							t.Errorf("rank %d of %s, inside %s of %d: %s", rank, innerName, outerName, outerRanks, place)
						}
					}
				}
				if sums := fmt.Sprint(secrets); len(secrets) != 2 || !strings.Contains(sums, ":4") || !strings.Contains(sums, ":6") {
					t.Errorf("two jobs of %s, inside %s of %d, have the secrets %s", innerName, outerName, outerRanks, sums)
				}
			}
		}
	}
}

func TestWhoseVariables(t *testing.T) {
	srun, pmi2, mpirun, hydra := samples["srun"], samples["pmi2"], samples["mpirun"], samples["hydra"]
	terminal := pmi2.at(0, 4, 0) + " SLURM_PTY_PORT=4000"
	for _, test := range []struct {
		name, variables string
		typed           bool
		ancestors       []string
		want            string
	}{
		{"a farm of mpiruns", srun.at(2, 4, 0) + mpirun.at(0, 1, 7), false, []string{"mpirun" + srun.at(2, 4, 0)}, "alone with 1"},
		{"a farm of sruns", hydra.at(2, 4, 0) + srun.at(0, 1, 7), false, []string{"slurmstepd [5.7]"}, "alone with 1"},
		{"a batch that a task has submitted", pmi2.at(0, 4, 0), false, []string{"sh" + pmi2.at(0, 4, 0), "slurmstepd [6.batch]"}, "alone with 1"},
		{"a step without PMI inside one with", pmi2.at(0, 4, 0) + srun.at(0, 4, 1), false, []string{"slurmstepd [5.1]"}, "use srun --mpi=pmi2"},
		{"typed in a terminal", terminal, true, []string{"bash" + terminal, "slurmstepd [5.0]"}, "alone with 1"},
		{"the task in a terminal", terminal, false, []string{"slurmstepd [5.0]"}, "rank 0 of 4"},
		{"mpiexec in a terminal", terminal + hydra.at(0, 4, 0), true, []string{hydra.starter(0, terminal)}, "rank 0 of 4"},

		{"unseen, a step inside a step", pmi2.at(0, 1, 0) + srun.at(2, 4, 1) + meeting, false, nil, "rank 2 of 4"},
		{"unseen, typed in a terminal", terminal, true, nil, "alone with 1"},
		{"unseen, mpirun's daemon in a step", srun.at(0, 1, 0) + mpirun.at(2, 4, 7) + meeting, false, nil, "rank 2 of 4"},
		{"unseen, one or four", mpirun.at(0, 1, 7) + srun.at(0, 4, 0) + meeting, false, nil, "OMPI_COMM_WORLD_SIZE or SLURM_STEP_NUM_TASKS"},
	} {
		descend(t, test.typed, test.ancestors...)
		if got, _ := whoAmI(t, test.variables); !strings.Contains(got, test.want) || strings.HasPrefix(test.want, "rank") && got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestAChildDoesNotTakeItsParentsPlace(t *testing.T) {
	descend(t, false)
	defer func() { errClaimed = nil }()
	for name, s := range samples {
		parent := s.at(1, 4, 7) + meeting
		setOnly(t, strings.Fields(parent)...)
		Claim()
		place, _, _ := strings.Cut(os.Getenv(claimVariable), " ")
		for child, refused := range map[string]bool{parent: true, s.at(0, 4, 8) + meeting: false} {
			setOnly(t, append(strings.Fields(child), claimVariable+"="+place+" 1")...)
			Claim()
			job, _ := settings.FromEnvironment()
			if _, err := Take(&job); (err != nil) != refused {
				t.Errorf("%s, with%s: %v", name, child, err)
			}
		}
	}
}

func TestJobsWithoutAnID(t *testing.T) {
	descend(t, false)
	defer func(args []string) { os.Args = args }(os.Args)
	here, there := t.TempDir(), t.TempDir()
	secret := func(rank int, folder string, args ...string) string {
		t.Chdir(folder)
		os.Args = append([]string{"solver"}, args...)
		_, secret := whoAmI(t, samples["hydra"].at(rank, 2, 0)+meeting)
		return secret
	}
	if first := secret(0, here, "1"); first != secret(1, here, "1") || first == secret(1, here, "100") || first == secret(1, there, "1") {
		t.Error("a job without an id is not known by its arguments and its folder")
	}
}

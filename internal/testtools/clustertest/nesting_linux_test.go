package clustertest

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/testtools/testnet"
	"github.com/commopt/commopt/runtime/comm"
)

// own sums a number that each job has in its environment, so that its command does not tell it from another.
func own(c *comm.Comm) error {
	x, _ := strconv.Atoi(os.Getenv("X"))
	total := make([]int, 1)
	if err := comm.Allreduce(c, []int{x}, total, comm.Sum); err != nil || c.Rank() > 0 {
		return err
	}
	fmt.Printf("job %d has %d\n", x, total[0])
	return nil
}

// pair starts two jobs of two ranks, in the order that would mix them: one's
// rank 0 and the other's rank 1 come first. $0 is the launcher, and $1 the program.
const pair = `X=1 $0 sh late 1 "$1" own & X=100 $0 sh late 0 "$1" own; wait $!`

func (j *job) runsPairs(launcher, rankVariable string, around ...string) {
	j.Helper()
	write(j.T, j.dir+"/late", `[ "$`+rankVariable+`" != $1 ] || sleep 1; shift; exec "$@"`)
	j.meetAt(j.dir).startCommand(append(around, "sh", "-ec", pair, launcher, program)...).succeeds("job 1 has 2\n", "job 100 has 200\n")
}

func TestConcurrentJobsStayApart(t *testing.T) {
	t.Parallel()
	j := newJob(t, 2)
	testnet.Need(t, mpirun[0], "mpiexec.hydra")
	j.runsPairs(strings.Join(mpirun, " ")+" -n 2", "OMPI_COMM_WORLD_RANK")
	j.runsPairs("mpiexec.hydra -n 2", "PMI_RANK")
	j.runsPairs(fmt.Sprintf("mpiexec.hydra -localhost %v -launcher-exec %s -hosts node1,node2", j.login.IPv4, startLogins(t, j.nodes, "").ssh), "PMI_RANK")
}

func TestNestedLaunchers(t *testing.T) {
	t.Parallel()
	s := newSlurm(t)
	testnet.Need(t, mpirun[0], "mpiexec.hydra", "script", "salloc")
	const inTask = "salloc -n 4 srun --mpi=pmi2 -n 1 "
	openMPI := strings.Join(mpirun, " ")
	for name, test := range map[string]struct {
		command string
		jobs    int
		want    string
	}{
		"srun in a task":      {inTask + "srun --overlap --mpi=none -n 4", 1, "4 ranks"},
		"pmi2 in a task":      {inTask + "srun --overlap --mpi=pmi2 -n 4", 1, "4 ranks"},
		"mpirun in a task":    {inTask + openMPI + " -n 4", 1, "4 ranks"},
		"mpiexec in a task":   {inTask + "env SLURM_OVERLAP=1 mpiexec.hydra -n 4", 1, "4 ranks"},
		"srun in mpirun":      {openMPI + " -n 1 srun -n 4", 1, "4 ranks"},
		"srun in mpiexec":     {"mpiexec.hydra -n 1 srun -n 4", 1, "4 ranks"},
		"mpiexec in mpirun":   {openMPI + " -n 1 mpiexec.hydra -n 4", 1, "4 ranks"},
		"mpirun in mpiexec":   {"mpiexec.hydra -n 1 " + openMPI + " -n 4", 1, "4 ranks"},
		"a farm of mpiexecs":  {"srun --mpi=pmi2 -n 2 mpiexec.hydra -launcher fork -n 1", 2, "1 ranks"},
		"a farm of sruns":     {"mpiexec.hydra -n 2 srun -n 1", 2, "1 ranks"},
		"processes in a task": {inTask + "env COMMOPT_N=3", 1, "3 ranks"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := s.newJob(t)
			j.launcher = strings.Fields(test.command)
			if j.meetAt(j.dir).start("sum").succeeds(); strings.Count(j.stdout.String(), test.want) != test.jobs {
				t.Error(j.said())
			}
		})
	}
	for _, mpi := range []string{"pmi2", "none"} {
		t.Run("concurrent steps with "+mpi, func(t *testing.T) {
			t.Parallel()
			s.newJob(t).runsPairs("srun --overlap -n 2 --mpi="+mpi, "SLURM_PROCID", "salloc", "-n", "4")
		})
	}
	t.Run("a batch script that a task submits", func(t *testing.T) {
		t.Parallel()
		j := s.newJob(t)
		j.startCommand("sh", "-ec", `srun --mpi=pmi2 -n 2 sh -c '[ $SLURM_PROCID = 1 ] || sbatch -n 2 --output=output --wrap "$0 sum; echo finished"' "$0"
			until grep -qs ^finished output; do sleep 0.1; done; cat output`, program).succeeds("1 ranks")
	})
	t.Run("a terminal", func(t *testing.T) {
		t.Parallel()
		j := s.newJob(t)
		j.stdin = strings.NewReader(fmt.Sprintf("%s run -n 3 %s sum; %[2]s sum; COMMOPT_N=2 %[2]s sum; srun --overlap --mpi=pmi2 -n 4 %[2]s sum; exit\n", tool, program))
		j.startCommand("script", "-qec", "srun --mpi=pmi2 -n 4 --pty bash --norc", "/dev/null").succeeds("3 ranks", "1 ranks", "2 ranks", "4 ranks")
		j.stdin = nil
		j.startCommand("script", "-qec", "srun --mpi=pmi2 -n 4 --pty "+program+" sum", "/dev/null").succeeds("4 ranks")
	})
}

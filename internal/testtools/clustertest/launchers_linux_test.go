package clustertest

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/testtools/testnet"
)

// A launcher makes jobs of four ranks. Except under "local", the first two are
// on one node and the last two on another.
type launcher struct {
	name   string
	newJob func(*testing.T) *job
}

func (l launcher) isOurs() bool { return l.name == "local" || l.name == "ssh" }

func eachLauncher(t *testing.T, test func(*testing.T, launcher)) {
	needLong(t)
	for _, l := range []launcher{{"local", underCommopt}, {"ssh", underSSH}, {"hydra", underHydra}, {"mpirun", underMpirun}, {"script", underScript}} {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			test(t, l)
		})
	}
	t.Run("slurm", func(t *testing.T) {
		t.Parallel()
		s := newSlurm(t)
		for _, l := range []launcher{{"pmi2", s.underPMI}, {"bare", s.underBareSrun}} {
			t.Run(l.name, func(t *testing.T) {
				t.Parallel()
				test(t, l)
			})
		}
	})
}

func underCommopt(t *testing.T) *job {
	j := newJob(t, 0)
	j.launcher = []string{tool, "run", "-n", "4"}
	return j
}

func underSSH(t *testing.T) *job { return overSSH(t, "") }

func overSSH(t *testing.T, setup string) *job {
	j := newJob(t, 2)
	j.logins = startLogins(t, j.nodes, setup)
	j.launcher = []string{tool, "run", "-hosts", "node1:2,node2:2"}
	return j.set("COMMOPT_SSH=" + j.logins.ssh)
}

// place puts each of another launcher's ranks on its node. The launcher stays
// in touch during a partition, as it would by a network for management.
func (j *job) place(rankVariable string, launcher ...string) *job {
	script := fmt.Sprintf(`node=%s; [ "$%s" -lt 2 ] || node=%s; exec ip netns exec $node "$@"`, j.nodes[0].Name, rankVariable, j.nodes[1].Name)
	j.launcher = append(launcher, "sh", write(j.T, j.dir+"/place", script))
	return j
}

func (j *job) meetAt(rendezvous string) *job {
	return j.set("COMMOPT_SECRET="+rand.Text(), "COMMOPT_RENDEZVOUS="+rendezvous)
}

func underHydra(t *testing.T) *job {
	j := newJob(t, 2)
	testnet.Need(t, "mpiexec.hydra")
	return j.place("PMI_RANK", "mpiexec.hydra", "-n", "4")
}

var mpirun = strings.Fields("mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none")

func underMpirun(t *testing.T) *job {
	j := newJob(t, 2)
	testnet.Need(t, mpirun[0])
	return j.meetAt(j.dir).place("OMPI_COMM_WORLD_RANK", append(mpirun[:len(mpirun):len(mpirun)], "-n", "4")...)
}

// underScript is a launcher that only sets the variables, and waits. Its ranks
// take the default action on Ctrl-C, which a shell's background jobs would not.
func underScript(t *testing.T) *job {
	j := newJob(t, 2)
	script := write(t, j.dir+"/launch", `export COMMOPT_N=4
for rank in 3 2 1; do COMMOPT_RANK=$rank env --default-signal=INT "$@" & others="$others $!"; done
COMMOPT_RANK=0 "$@"; status=$?
for pid in $others; do wait $pid || status=1; done
exit $status`)
	return j.meetAt(fmt.Sprintf("[%v]:7000", j.nodes[0].IPv6)).place("COMMOPT_RANK", "sh", script)
}

type slurm struct {
	host     *testnet.Host
	variable string
}

func newSlurm(t *testing.T) *slurm {
	needLong(t)
	host := testnet.New(t, 1).Hosts[0]
	return &slurm{host, startSlurm(t, host)}
}

func (s *slurm) newJob(t *testing.T) *job {
	j := newJob(t, 2)
	j.login = s.host
	return j.set(s.variable)
}

func (s *slurm) underPMI(t *testing.T) *job {
	return s.newJob(t).place("SLURM_PROCID", "srun", "--mpi=pmi2", "--input=0", "-n", "4")
}

func (s *slurm) underBareSrun(t *testing.T) *job {
	j := s.newJob(t)
	return j.meetAt(j.nodes[0].IPv4.String()+":7000").place("SLURM_PROCID", "srun", "--input=0", "-n", "4")
}

package clustertest

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/commopt/commopt/internal/testtools/manual"
	"github.com/commopt/commopt/internal/testtools/scratch"
	"github.com/commopt/commopt/internal/testtools/testnet"
)

func (j *job) neverRanApart(texts ...string) {
	j.Helper()
	if j.fails(); strings.Contains(j.stdout.String(), "ranks, sum") {
		j.Error(j.said())
	}
	j.printed(texts...)
}

func TestOpenMPI(t *testing.T) {
	t.Parallel()
	j := newJob(t, 2)
	testnet.Need(t, mpirun[0])
	j.launcher = slices.Concat(mpirun, []string{"-n", "2"})
	j.start("sum").neverRanApart("Open MPI's mpirun started this process as rank", "COMMOPT_RENDEZVOUS")
	j.startCommand(slices.Concat(j.launcher, []string{tool, "run", program, "sum"})...).neverRanApart("each would start a job of its own")

	ssh := startLogins(t, j.nodes, "").ssh
	j.launcher = slices.Concat(mpirun, []string{"--mca", "plm_rsh_agent", ssh, "--mca", "plm_rsh_no_tree_spawn", "1",
		"--host", "node1:2,node2:2", "-x", "COMMOPT_SECRET", "-x", "COMMOPT_RENDEZVOUS", "-x", "COMMOPT_STATS"})
	j.meetAt(j.dir).set("COMMOPT_STATS=stats.json").start("sum").succeeds("4 ranks, sum 6")
	j.wantChannels()
	rank := j.start("spin").awaitRanks(4)[2]
	wantSecretHidden(t, rank)
	j.signal(rank, syscall.SIGKILL)
	j.failsWith("rank 2 has gone")
}

func TestHydra(t *testing.T) {
	t.Parallel()
	j := newJob(t, 2)
	testnet.Need(t, "mpiexec.hydra")
	j.launcher = []string{"mpiexec.hydra", "-localhost", j.login.IPv4.String(), "-pmi-port", "-n", "3"}
	j.start("sum").succeeds("3 ranks, sum 3")

	j.launcher = []string{"mpiexec.hydra", "-n", "1"}
	j.start("sum").succeeds("1 ranks, sum 0")
	j.startCommand("mpiexec.hydra", "-n", "3", program, "exit").failsWith("rank 2 has gone")
	j.startCommand("mpiexec.hydra", "-n", "2", "sh", "-c", `"$0" sum; "$0" sum`, program).fails()
	j.printed("2 ranks", "only the first job of a script")
	for _, absent := range []string{"0", "2"} {
		j.startCommand("env", "COMMOPT_TIMEOUT=2s", "mpiexec.hydra", "-n", "4", "sh", "-c", `[ $PMI_RANK = $1 ] || exec "$0" sum`, program, absent)
		j.failsWith("some rank did not join")
	}
	j.start(append([]string{"describe"}, oddArguments[1:]...)...).succeeds(fmt.Sprintf("%q", oddArguments[1:]))
	j.login.Run("ln", "-s", program, j.tmp+"/wait") // the name of a shell's own command
	j.set("PATH="+j.tmp+":"+os.Getenv("PATH")).startCommand("mpiexec.hydra", "-n", "2", "wait", "sum").succeeds("2 ranks")

	j.launcher = []string{"mpiexec.hydra", "-localhost", j.login.IPv4.String(), "-launcher-exec", startLogins(t, j.nodes, "").ssh, "-hosts", "node1:2,node2:2"}
	j.set("COMMOPT_STATS=stats.json").start("sum").succeeds("4 ranks, sum 6")
	j.wantChannels()
	j.start("crash").failsWith("rank 2 has gone")
	j.set("COMMOPT_STATS=absent/stats.json").start("sum").failsWith("-stats: cannot write")
}

// recipes returns the manual's batch scripts, or its other commands for a cluster.
func recipes(t *testing.T, batch bool) (scripts []string) {
	pages, err := manual.Pages()
	for _, page := range pages {
		for _, block := range page.Blocks() {
			if block.NeedsCluster() && strings.Contains(block.Text, "#SBATCH") == batch {
				scripts = append(scripts, block.Text)
			}
		}
	}
	if len(scripts) == 0 {
		t.Fatal("the manual has no such script: ", err)
	}
	return scripts
}

// prepareFor gives a script commopt, and the program that the manual calls ./solver unless it builds that itself.
func (j *job) prepareFor(script string) *job {
	if j.login.Run("rm", "-f", j.dir+"/solver"); !strings.Contains(script, "-o solver") {
		j.login.Run("install", write(j.T, j.dir+"/text", "#!/bin/sh\nexec "+program+" sum\n"), j.dir+"/solver")
	}
	return j.set("PATH=" + binaries + ":" + os.Getenv("PATH"))
}

// TestRecipes runs the manual's commands for ssh, MPICH, Open MPI and a shell as they are. Variables say what a site would have set up.
func TestRecipes(t *testing.T) {
	t.Parallel()
	j := overSSH(t, "")
	testnet.Need(t, "mpirun", "mpiexec.hydra", "mpicc")
	j.set("PBS_NODEFILE="+write(t, j.dir+"/nodes", "node1\nnode1\nnode2\n"), "LSB_MCPU_HOSTS=node1 2 node2 1",
		"HYDRA_LAUNCHER_EXEC="+j.logins.ssh, "HYDRA_IFACE=eth0",
		"OMPI_MCA_plm_rsh_agent="+j.logins.ssh, "OMPI_MCA_plm_rsh_no_tree_spawn=1", "OMPI_MCA_rmaps_base_oversubscribe=1",
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "GOPROXY=off")
	if err := errors.Join(scratch.Module(j.dir, "site"), scratch.Write(j.dir, map[string][]byte{"cmd/solver/main.go": []byte(solver)})); err != nil {
		t.Fatal(err)
	}
	j.login.Run(tool, "build", "-C", j.dir, "-mpi", "-o", os.DevNull, "./cmd/solver") // an empty cache would outlast a job's patience
	for _, script := range recipes(t, false) {
		j.prepareFor(script).startCommand("sh", "-ec", script).succeeds()
		if jobs := len(regexp.MustCompile(`(?m)^(commopt run|mpi|for rank)`).FindAllString(script, -1)); strings.Count(j.stdout.String(), " ranks, sum ") != jobs {
			t.Errorf("want %d jobs of %s", jobs, j.said())
		}
	}
}

const solver = `package main

import "github.com/commopt/commopt/runtime/par"

func main() {
	par.Main(func(w *par.World) error {
		w.Printf("%d ranks, sum unknown\n", w.Size())
		return nil
	})
}
`

// TestSlurm runs the manual's batch scripts as they are.
func TestSlurm(t *testing.T) {
	t.Parallel()
	s := newSlurm(t)
	scripts := recipes(t, true)
	batch := func(t *testing.T, script string) *job {
		j := s.newJob(t)
		j.prepareFor(script)
		// sbatch --wait would poll at growing intervals.
		return j.startCommand("sh", "-ec", `sbatch --nodes=1 --ntasks=4 --output=output "$0"
			until grep -qs ^finished output; do sleep 0.1; done; cat output`,
			write(t, j.dir+"/batch", strings.Replace(script, "\n\n", "\ntrap 'echo finished $?' EXIT\n", 1)))
	}
	for i, script := range scripts {
		t.Run(fmt.Sprint("script ", i+1), func(t *testing.T) {
			t.Parallel()
			batch(t, script).succeeds("\n4 ranks, sum 6\nfinished 0")
		})
	}
	t.Run("a batch script is no rank", func(t *testing.T) {
		t.Parallel()
		batch(t, "#!/bin/sh\n\nCOMMOPT_N=3 ./solver").succeeds("\n3 ranks, sum 3\nfinished 0")
	})
	t.Run("bare", func(t *testing.T) {
		t.Parallel()
		j := s.newJob(t)
		j.launcher = []string{"srun", "-n", "2"}
		j.start("sum").neverRanApart("srun started this process as rank 1 of 2", "--mpi=pmi2")
		j.set("COMMOPT_ALONE=1", "COMMOPT_N=3").start("sum").succeeds("3 ranks, sum 3\n3 ranks, sum 3\n")
	})
}

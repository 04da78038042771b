package clustertest

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/commopt/commopt/runtime/par"
)

// save works until it is warned, and then takes a while over its last step.
func save(w *par.World) error {
	step := 0
	for ; !w.Signalled(); step++ {
		if time.Sleep(20 * time.Millisecond); step == 0 {
			introduce(w.Comm())
		}
	}
	time.Sleep(300 * time.Millisecond)
	w.Barrier()
	fmt.Println("saved at step", step)
	return nil
}

func (j *job) savedTogether() {
	j.Helper()
	if steps := regexp.MustCompile(`saved at step \d+\n`).FindAllString(j.stdout.String(), -1); len(steps) != 4 || len(slices.Compact(steps)) != 1 {
		j.Error(j.said())
	}
}

func TestWarnings(t *testing.T) {
	t.Parallel()
	eachLauncher(t, func(t *testing.T, l launcher) {
		j := l.newJob(t)
		for _, rank := range j.start("save").awaitRanks(4) {
			j.signal(rank, syscall.SIGTERM)
		}
		j.succeeds()
		if j.savedTogether(); l.name == "script" {
			return
		}
		signals := []syscall.Signal{syscall.SIGUSR1}
		if l.isOurs() {
			signals = append(signals, syscall.SIGUSR2, syscall.SIGTERM)
		}
		for _, s := range signals {
			j.start("save").awaitRanks(4)
			j.signal(j.command.Process.Pid, s)
			j.succeeds()
			j.savedTogether()
		}
	})
}

// A scheduler signals a job's cgroups: ssh, agents, reapers and all.
func TestAWarningToEveryProcess(t *testing.T) {
	t.Parallel()
	j := overSSH(t, "mount -t tmpfs none "+binaries)
	for _, s := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGTERM} {
		for _, program := range []string{"save", "spin-with-children"} {
			if program != "save" && s == syscall.SIGTERM {
				continue
			}
			j.start(program).awaitRanks(4)
			for _, pid := range slices.Concat(j.login.Processes(), j.nodes[0].Processes(), j.nodes[1].Processes()) {
				if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)); !strings.HasPrefix(string(name), "sshd") {
					_ = syscall.Kill(pid, s)
				}
			}
			if program == "save" {
				j.succeeds()
				j.savedTogether()
			} else { // the reapers are still there to tidy up
				j.signal(j.command.Process.Pid, syscall.SIGKILL)
				j.wait()
			}
		}
	}
}

func TestSlurmsWarnings(t *testing.T) {
	t.Parallel()
	s := newSlurm(t)
	for name, test := range map[string]struct{ command, scancel string }{
		"steps":              {"srun --mpi=pmi2", "--signal=USR1"},
		"steps, terminated":  {"srun --mpi=pmi2", "--signal=TERM"},
		"script":             {"exec " + tool + " run -n 4", "--batch --signal=USR1"},
		"everything":         {"exec " + tool + " run -n 4", "--full --signal=TERM"},
		"agents":             {"exec " + tool + " run -n 4 -hosts $(scontrol show hostnames) -ssh 'srun --nodes=1 --ntasks=1 --whole --unbuffered --nodelist'", "--signal=USR1"},
		"agents, terminated": {"exec " + tool + " run -n 4 -hosts $(scontrol show hostnames) -ssh 'srun --nodes=1 --ntasks=1 --whole --unbuffered --nodelist'", "--signal=TERM"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := s.newJob(t)
			j.startCommand("sh", "-ec", `id=$(sbatch --parsable --ntasks=4 --output=output "$0")
				until [ "$(grep -sc 'is process' output)" = 4 ]; do sleep 0.1; done
				scancel $1 $id
				while [ -n "$(squeue --noheader --jobs=$id)" ]; do sleep 0.1; done
				cat output; scontrol show job $id`,
				write(t, j.dir+"/batch", "#!/bin/sh\n"+test.command+" "+program+" save\n"), test.scancel).succeeds("ExitCode=0:0")
			j.savedTogether()
		})
	}
}

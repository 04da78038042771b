package clustertest

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/commopt/commopt/internal/testtools/scratch"
	"github.com/commopt/commopt/internal/testtools/soak"
	"github.com/commopt/commopt/internal/testtools/testnet"
)

// Being alone, these may take the whole machine.
func Test128Processes(t *testing.T) {
	t.Run("ssh", func(t *testing.T) {
		j := underSSH(t)
		j.launcher = []string{tool, "run", "-hosts", "node1:64,node2:64", "-topology", "dynamic", "-max-channels", "4"}
		j.start("shift").succeeds("128 ranks, sum 8128")
	})
	t.Run("hydra", func(t *testing.T) {
		j := newJob(t, 0)
		testnet.Need(t, "mpiexec.hydra")
		j.launcher = []string{"mpiexec.hydra", "-n", "128"}
		j.set("COMMOPT_TOPOLOGY=dynamic").start("shift").succeeds("128 ranks, sum 8128")
	})
}

// Whichever descriptor is the first too many, a job succeeds or gives advice.
func TestFewDescriptors(t *testing.T) {
	t.Parallel()
	limited := func(limit int) []string { return []string{"prlimit", fmt.Sprint("--nofile=", limit)} }
	for name, words := range map[string]func(limit int) []string{
		"launcher": func(limit int) []string { return append(limited(3*limit), tool, "run", "-n", "12") },
		"ranks": func(limit int) []string {
			return slices.Concat([]string{tool, "run", "-n", "12", "/usr/bin/env"}, limited(limit))
		},
		"hydra": func(limit int) []string { return append([]string{"mpiexec.hydra", "-n", "12"}, limited(limit+24)...) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := newJob(t, 0)
			testnet.Need(t, "prlimit", "mpiexec.hydra")
			for limit := 8; ; limit += 3 {
				j.launcher = words(limit)
				if j.start("sum").wait() == 0 && limit > 8 {
					return
				}
				if !strings.Contains(j.stderr.String(), "ulimit -n") || limit > 100 {
					t.Fatal(j.said())
				}
				t.Log(limit, j.fails())
			}
		})
	}
}

// Each rank leaves a daemon that holds its output. Waiting for them in turn would pass for a hang.
func TestDaemonsDoNotHoldUpTheEnd(t *testing.T) {
	t.Parallel()
	newJob(t, 0).startCommand(tool, "run", "-n", "50", "/bin/sh", "-c",
		`env -i setsid sh -c 'echo; exec sleep 3600 >&3' 3>&1 >started$$ & until [ -s started$$ ]; do sleep 0.1; done`).succeeds()
}

func TestKilledLauncherLeavesNoBinary(t *testing.T) {
	t.Parallel()
	j := newJob(t, 0)
	write(t, j.dir+"/go.mod", "module idle\n")
	write(t, j.dir+"/idle.go", `package main; import "time"; func main() { println("idle"); time.Sleep(time.Hour) }`)
	j.set("GOEXPERIMENT="+scratch.Experiment()).startCommand(tool, "run", "-n", "1", ".")
	eventually(t, j.said, func() bool { return j.stderr.String() == "idle\n" })
	if len(glob(j.tmp, "commopt-run-*/idle")) != 1 {
		t.Error("the binary is not where the test looks for it")
	}
	j.signal(j.command.Process.Pid, syscall.SIGKILL)
	j.wait()
}

var soakRuns = flag.Int("soak", 2, "how many jobs TestSoak kills, on one host and on two")

func TestSoak(t *testing.T) {
	t.Parallel()
	j := underSSH(t)
	heat, err := soak.BuildHeat(t.Context(), tool, j.dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, launcher := range [][]string{
		{tool, "run", "-n", "{n}", "-restarts", "1"},
		{tool, "run", "-n", "{n}", "-restarts", "1", "-hosts", "node1,node2", "-ssh", j.logins.ssh},
	} {
		s := &soak.Soak{Heat: heat, Dir: j.dir, Launcher: append(j.login.Prefix(), launcher...)}
		for seed := range uint64(*soakRuns) {
			if _, err := s.Run(t.Context(), soak.NewPlan(seed+1)); err != nil {
				t.Fatalf("seed %d: %v", seed+1, err)
			}
		}
	}
}

package clustertest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The cases that every launcher goes through.
var cases = map[string]func(*job, launcher){
	"success": func(j *job, _ launcher) {
		j.set("COMMOPT_STATS=stats.json").start("sum").succeeds("4 ranks, sum 6\n")
		j.wantChannels()
	},
	"a rank's child is no rank": func(j *job, _ launcher) {
		if j.start("nest").succeeds(); strings.Count(j.stdout.String(), "2 ranks, sum 1\n") != 4 {
			j.Error(j.said())
		}
	},
	"another version": func(j *job, _ launcher) { j.start("newer").failsWith("the wire formats differ: .* but rank 2 version") },
	"panic":           func(j *job, _ launcher) { j.start("panic").failsWith("rank 2: panic at .*out of luck") },
	"out of memory": func(j *job, _ launcher) {
		j.start("hog").failsWith("rank 2 (exited with status 2|has gone)")
		j.printed("out of memory")
	},
	"killed":         killed(2),
	"killed rank 0":  killed(0),
	"stopped":        stopped(2),
	"stopped rank 0": stopped(0),
	"crash": func(j *job, _ launcher) {
		j.start("crash").failsWith("rank 2 (was killed by signal 9|has gone)")
		j.printed("last words", "and half a line")
	},

	"partition":                    partitioned("spin"),
	"partition while all compute":  partitioned("compute"),
	"partition in a long transfer": partitioned("flood"),

	"interrupted": func(j *job, l launcher) {
		j.start(spinner(l)).awaitRanks(4)
		j.interrupt()
		if l.isOurs() {
			j.failsWith("^commopt: interrupted$")
			return
		}
		if l.isSlurm() { // srun takes the first for a question
			eventually(j.T, j.said, func() bool { return strings.Contains(j.stderr.String(), "interrupt") })
			j.interrupt()
		}
		if j.wait() == 0 && l.name != "hydra" { // which gives 0 for any program
			j.Error(j.said())
		}
	},
	"interrupted twice": func(j *job, l launcher) {
		pids := j.start(spinner(l)).awaitRanks(4)
		if l.isOurs() { // so that the launcher is still waiting when the second comes
			j.signal(pids[2], syscall.SIGSTOP)
		}
		j.interrupt()
		eventually(j.T, j.said, func() bool { return !isAlive(pids[1]) || strings.Contains(j.stderr.String(), "interrupt") })
		j.interrupt()
		j.wait()
	},
	"launcher killed": func(j *job, l launcher) {
		if l.name == "script" {
			j.Skip("a script's ranks may be meant to outlive it")
		}
		pids := j.start(spinner(l)).awaitRanks(4)
		if l.isOurs() {
			j.signal(pids[2], syscall.SIGSTOP)
		}
		j.signal(j.command.Process.Pid, syscall.SIGKILL)
		j.wait()
	},

	"long lines": func(j *job, l launcher) {
		j.start("chatter").succeeds()
		output := j.stdout.String()
		for _, digit := range []string{"0", "1", "2", "3"} {
			whole := strings.Count("\n"+strings.ReplaceAll(output, "\n", "\n\n"), "\n"+strings.Repeat(digit, longLine)+"\n")
			// Other launchers pass output on in pieces of their own choosing.
			if count := strings.Count(output, digit); count != 3*longLine || l.isOurs() && whole != 3 {
				j.Errorf("rank %s: %d bytes, and %d whole lines", digit, count, whole)
			}
			j.Logf("rank %s: %d of 3 lines are whole", digit, whole)
		}
	},
	"input": func(j *job, l launcher) {
		digest := j.feed(l)
		j.start("digest").succeeds(digest)
	},
	"input unread": func(j *job, l launcher) {
		j.feed(l)
		j.start("sum").succeeds()
	},
}

func TestEveryLauncher(t *testing.T) {
	t.Parallel()
	eachLauncher(t, func(t *testing.T, l launcher) {
		for name, test := range cases {
			if l.name == "local" && strings.HasPrefix(name, "partition") {
				continue
			}
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(l.newJob(t), l)
			})
		}
	})
}

func (l launcher) isSlurm() bool { return l.name == "pmi2" || l.name == "bare" }

// spinner leaves what a rank has started to a launcher that is not ours.
func spinner(l launcher) string {
	if l.isOurs() {
		return "spin-with-children"
	}
	return "spin"
}

func isAlive(pid int) bool {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return len(environment) > 0
}

func killed(rank int) func(*job, launcher) {
	return func(j *job, l launcher) {
		j.signal(j.start(spinner(l)).awaitRanks(4)[rank], syscall.SIGKILL)
		j.failsWith(fmt.Sprintf("^commopt: rank %d (was killed by signal 9|has gone)", rank))
	}
}

func stopped(rank int) func(*job, launcher) {
	return func(j *job, l launcher) {
		j.signal(j.set("COMMOPT_TIMEOUT=3s").start(spinner(l)).awaitRanks(4)[rank], syscall.SIGSTOP)
		j.failsWith(fmt.Sprintf("timeout: rank %d sent no heartbeat for 3s", rank))
	}
}

func partitioned(program string) func(*job, launcher) {
	return func(j *job, l launcher) {
		j.set("COMMOPT_NETWORK_TIMEOUT=2s").start(program).awaitRanks(4)
		j.nodes[1].Cut()
		j.struck = time.Now()
		// Without our launcher, the far side has to speak for itself.
		reports := slices.DeleteFunc(j.fails(), func(report string) bool {
			return !l.isOurs() && strings.Contains(report, "rank 2 is cut off from rank 0")
		})
		if len(reports) != 1 || !strings.Contains(reports[0], "for 2s") || !strings.Contains(reports[0], "rank 2") && !strings.Contains(reports[0], "rank 3") {
			j.Error(j.said())
		}
		j.Log(reports)
	}
}

// feed gives the job a megabyte of input, and returns what "digest" prints for it.
func (j *job) feed(l launcher) string {
	input := make([]byte, 1<<20)
	if l.name == "hydra" {
		input = input[:60<<10] // it ends the job if a pipe's worth is unread at any moment
	}
	_, _ = rand.NewChaCha8([32]byte{}).Read(input)
	j.stdin = bytes.NewReader(input)
	return fmt.Sprintf("input %x\n", sha256.Sum256(input))
}

// wantChannels checks stats.json, for ranks that are spread evenly over the nodes.
func (j *job) wantChannels() {
	j.Helper()
	var got, want struct{ Segments, Connections int }
	if want.Segments, want.Connections = 2, 4; len(j.nodes) == 0 {
		want.Segments, want.Connections = 6, 0
	}
	if text, err := os.ReadFile(j.dir + "/stats.json"); err != nil || json.Unmarshal(text, &got) != nil || got != want {
		j.Errorf("channels %+v, want %+v: %v", got, want, err)
	}
}

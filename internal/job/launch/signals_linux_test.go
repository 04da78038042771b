package launch

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A running is a launcher's process, which leads a process group as it would under a shell.
type running struct {
	*testing.T
	command *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Reader
	stderr  bytes.Buffer
}

// start takes NAME=value words, and the test binary's arguments.
func start(t *testing.T, variables []string, args ...string) *running {
	r := &running{T: t, command: selfCommand(t.Context(), t, args...)}
	r.command.Env, r.command.Stderr = append(os.Environ(), variables...), &r.stderr
	r.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	r.input, _ = r.command.StdinPipe()
	output, _ := r.command.StdoutPipe()
	if err := r.command.Start(); err != nil {
		t.Fatal(err)
	}
	r.output = bufio.NewReader(output)
	return r
}

// await reads until so many lines have begun with prefix, and returns the rest of each.
func (r *running) await(count int, prefix string) (rests []string) {
	r.Helper()
	for len(rests) < count {
		line, err := r.output.ReadString('\n')
		if err != nil {
			_ = r.command.Wait()
			r.Fatalf("%d of %d lines %q, after:\n%s", len(rests), count, prefix, &r.stderr)
		}
		if rest, found := strings.CutPrefix(line, prefix); found {
			rests = append(rests, strings.TrimSpace(rest))
		}
	}
	return rests
}

func (r *running) pids(count int) []int {
	pids := make([]int, count)
	for i, text := range r.await(count, "pid ") {
		_, _ = fmt.Sscan(text, &pids[i])
	}
	return pids
}

func (r *running) signalGroup(s syscall.Signal) { sendSignal(r.T, -r.command.Process.Pid, s) }

// ends wants one report with the text, or none if that is empty.
func (r *running) ends(status int, report string) {
	r.Helper()
	_, _ = io.Copy(io.Discard, r.output)
	_ = r.command.Wait()
	got, said := r.command.ProcessState.ExitCode(), r.stderr.String()
	if got != status || !strings.Contains(said, report) || strings.Count(said, "commopt: ") != min(1, len(report)) {
		r.Errorf("status %d, want %d and %q, after:\n%s", got, status, report, said)
	}
}

func (r *running) savesTogether(ranks int) {
	r.Helper()
	if steps := r.await(ranks, "saved "); steps[0] != steps[1] || steps[0] != steps[ranks-1] {
		r.Errorf("the ranks saved at steps %v", steps)
	}
	r.ends(0, "")
}

// The remote shell stays, as ssh does, and is in the launcher's process group with its agent.
const localShell = `COMMOPT_SSH=sh -c '"$@"; exit'`

func TestWarningsReachEveryRank(t *testing.T) {
	t.Parallel()
	for _, s := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGTERM} {
		t.Run(s.String(), func(t *testing.T) {
			t.Parallel()
			for _, group := range []int{1, -1} {
				r := start(t, []string{localShell}, "launcher", "-hosts localhost,a:2", "catch")
				r.pids(3)
				sendSignal(t, group*r.command.Process.Pid, s)
				r.await(3, "caught "+s.String())
				r.ends(0, "")
			}
			r := start(t, []string{"COMMOPT_N=3"}, "save")
			r.pids(3)
			r.signalGroup(s)
			r.savesTogether(3)
		})
	}
}

func TestOneWarnedRankIsEnough(t *testing.T) {
	t.Parallel()
	r := start(t, nil, "launcher", "-n 3", "save")
	sendSignal(t, r.pids(3)[1], syscall.SIGTERM)
	r.savesTogether(3)
}

func TestEarlyWarningsAreKept(t *testing.T) {
	t.Parallel()
	// The remote shell warns the launcher, before any rank has started.
	r := start(t, []string{`COMMOPT_SSH=sh -c 'kill -USR1 $PPID; exec "$@"'`}, "launcher", "-hosts a:3", "save")
	r.savesTogether(3)

	// This shell keeps its output open, since a host that hangs up is a failure that may come first.
	r = start(t, []string{`COMMOPT_SSH=sh -c 'kill -TERM $PPID; exec cat 3>&1 >/dev/null'`}, "launcher", "-hosts a -restarts 1", "save")
	r.ends(143, "commopt: terminated\n")

	// One rank alone, before Main.
	r = start(t, nil, "save", "after a line")
	r.await(1, "reading")
	r.signalGroup(syscall.SIGUSR1)
	_, _ = fmt.Fprintln(r.input)
	r.await(1, "saved ")
	r.ends(0, "")
}

func TestTerminatedJobsEndWithoutARestart(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name, flags, program string
		again                bool
		report               string
	}{
		{"never asks", "-grace 1h", "compute", false, "was killed by signal 15"},
		{"overstays", "-grace 100ms", "stubborn", false, "had not ended 100ms after SIGTERM"},
		{"no grace", "-grace 0", "stubborn", false, "commopt: terminated\n"},
		{"twice", "-grace 1h", "stubborn", true, "commopt: terminated\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			r := start(t, nil, "launcher", "-n 2 -restarts 1 "+test.flags, test.program)
			pids := r.pids(2)
			if r.signalGroup(syscall.SIGTERM); test.again {
				r.await(2, "caught")
				time.Sleep(1100 * time.Millisecond) // or it is taken for the same one
				r.signalGroup(syscall.SIGTERM)
			}
			r.ends(143, test.report)
			wantGone(t, pids)
		})
	}
}

package clustertest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/job/launch/subprocess"
	"github.com/commopt/commopt/internal/testtools/soak"
	"github.com/commopt/commopt/internal/testtools/testnet"
)

// A transcript is output that may be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// A job is one command of a launcher's, on a network of its own.
type job struct {
	*testing.T
	login *testnet.Host   // where the launcher runs
	nodes []*testnet.Host // where the ranks do
	dir   string          // shared by all, and current
	tmp   string
	mark  soak.Mark
	env   []string
	stdin io.Reader

	launcher []string // the words before the program
	logins   *logins

	command        *exec.Cmd
	exited         <-chan struct{}
	stdout, stderr *transcript
	struck         time.Time
}

func needLong(t *testing.T) {
	if !long {
		t.Skip("set COMMOPT_TEST_LONG=1")
	}
}

func newJob(t *testing.T, nodes int) *job {
	needLong(t)
	hosts := testnet.New(t, 1+nodes).Hosts
	j := &job{T: t, login: hosts[0], nodes: hosts[1:], dir: tempDir(t), tmp: tempDir(t), mark: soak.NewMark()}
	t.Cleanup(j.mark.KillAll)
	return j
}

func (j *job) set(pairs ...string) *job {
	j.env = append(j.env, pairs...)
	return j
}

// start launches one of the programs.
func (j *job) start(args ...string) *job {
	j.Helper()
	return j.startCommand(slices.Concat(j.launcher, []string{program}, args)...)
}

func (j *job) startCommand(words ...string) *job {
	j.Helper()
	j.stdout, j.stderr = new(transcript), new(transcript)
	c := j.login.Command(words[0], words[1:]...)
	c.Env = slices.Concat(os.Environ(), []string{string(j.mark), "TMPDIR=" + j.tmp, "PWD=" + j.dir}, j.env)
	c.Dir, c.Stdin, c.Stdout, c.Stderr, c.WaitDelay = j.dir, j.stdin, j.stdout, j.stderr, patience
	c.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // as a shell would
	var err error
	if j.exited, err = subprocess.Start(c); err != nil {
		j.Fatal(err)
	}
	j.command = c
	return j
}

func (j *job) said() string {
	return fmt.Sprintf("%v\nstdout:\n%.3000s\nstderr:\n%.6000s", j.command, j.stdout, j.stderr)
}

var introduction = regexp.MustCompile(`rank (\d+) is process (\d+)\n`)

// awaitRanks returns the processes of a job of so many ranks, once all are at work.
func (j *job) awaitRanks(ranks int) []int {
	j.Helper()
	var found [][]string
	eventually(j.T, j.said, func() bool {
		found = introduction.FindAllStringSubmatch(j.stdout.String(), -1)
		return len(found) >= ranks
	})
	pids := make([]int, ranks)
	for _, match := range found {
		rank, _ := strconv.Atoi(match[1])
		pids[rank], _ = strconv.Atoi(match[2])
	}
	return pids
}

func (j *job) signal(pid int, s syscall.Signal) {
	j.Helper()
	j.struck = time.Now()
	if err := syscall.Kill(pid, s); err != nil {
		j.Fatal(err)
	}
}

// interrupt is Ctrl-C, which a terminal gives to the whole process group.
func (j *job) interrupt() {
	j.struck = time.Now()
	_ = syscall.Kill(-j.command.Process.Pid, syscall.SIGINT) // an earlier one may have been enough
}

// wait returns the exit status, once nothing of the job is left on any host.
func (j *job) wait() int {
	j.Helper()
	select {
	case <-j.exited:
	case <-time.After(patience):
		j.Fatalf("the job hangs: %v\n%s", j.mark.Processes(), j.said())
	}
	if left := j.mark.AwaitNone(patience); left != nil {
		j.Fatalf("processes are left: %v\n%s", left, j.said())
	}
	if !j.struck.IsZero() {
		j.Logf("all had gone %v after the fault", time.Since(j.struck).Round(10*time.Millisecond))
	}
	var left []string
	eventually(j.T, func() string { return fmt.Sprint("left are ", left, "\n", j.said()) }, func() bool {
		left = slices.Concat(glob(j.dir, ".commopt*"), glob(j.tmp, "commopt*"), j.leftOnNodes())
		return len(left) == 0
	})
	return j.command.ProcessState.ExitCode()
}

// leftOnNodes leaves out sshd's own sessions, which outlast a partition.
func (j *job) leftOnNodes() (left []string) {
	if j.logins == nil {
		return nil
	}
	for _, node := range j.nodes {
		for _, pid := range node.Processes() {
			if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)); !strings.HasPrefix(string(name), "sshd") {
				left = append(left, fmt.Sprintf("%q (%d)", name, pid))
			}
		}
	}
	return append(left, glob(j.logins.scratch, "commopt*")...)
}

// succeeds wants each text in the output.
func (j *job) succeeds(texts ...string) {
	j.Helper()
	if status := j.wait(); status != 0 || strings.Contains(j.stderr.String(), "commopt: ") {
		j.Fatalf("status %d\n%s", status, j.said())
	}
	j.printed(texts...)
}

func (j *job) printed(texts ...string) {
	j.Helper()
	for _, text := range texts {
		if !strings.Contains(j.stdout.String()+j.stderr.String(), text) {
			j.Errorf("want %q\n%s", text, j.said())
		}
	}
}

// fails returns commopt's reports.
func (j *job) fails() []string {
	j.Helper()
	if j.wait() == 0 {
		j.Fatalf("status 0\n%s", j.said())
	}
	return regexp.MustCompile(`commopt( run)?: .*`).FindAllString(j.stderr.String(), -1)
}

// failsWith wants one report, which matches pattern.
func (j *job) failsWith(pattern string) {
	j.Helper()
	if reports := j.fails(); len(reports) != 1 || !regexp.MustCompile(pattern).MatchString(reports[0]) {
		j.Errorf("want one report, like %q\n%s", pattern, j.said())
	} else {
		j.Log(reports[0])
	}
}

package launch

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

// alone runs a program with no launcher.
func alone(t *testing.T, ranks, input string, args ...string) (status int, stdout, stderr string) {
	var out, errOut strings.Builder
	command := selfCommand(t.Context(), t, args...)
	command.Env, command.Dir = append(os.Environ(), "COMMOPT_N="+ranks), t.TempDir()
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &out, &errOut
	_ = command.Run()
	return command.ProcessState.ExitCode(), out.String(), errOut.String()
}

func TestRanksShareNoVariable(t *testing.T) {
	t.Parallel()
	for ranks, size := range map[string]int{"": 1, "1": 1, "4": 4} {
		status, stdout, stderr := alone(t, ranks, "", "globals")
		if want := fmt.Sprintf("9.0009765625 on %d\n", size); status != 0 || stdout != want {
			t.Errorf("status %d, want %q, after:\n%s%s", status, want, stdout, stderr)
		}
	}
}

func TestCodeAroundMainRunsOnceInEachRank(t *testing.T) {
	t.Parallel()
	status, stdout, stderr := alone(t, "3", "first second", "around")
	if status != 5 || stderr != "commopt: rank 2 exited with status 5\n" || strings.Count(stdout, "before\n") != 3 || strings.Count(stdout, "after\n") != 3 {
		t.Errorf("status %d, after:\n%s%s", status, stdout, stderr)
	}
	wantOnce(t, stdout, `0 read "first" and "second" in work`, `1 read "" and "" in work`, `2 read "" and "" in work`)
}

func TestProgramsThatAreNoOneJob(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		ranks, program string
		status         int
		stdout, stderr string
	}{
		{"3", "usage", 0, "no job\n", ""},
		{"3", "refuse", 2, "", ""},
		{"3", "run", 0, "9.0009765625 on 1\n", ""},
		{"3", "starter", 0, "9.0009765625 on 3\n", ""},
		{"2", "parent", 0, "9.0009765625 on 1\n", ""},
		{"", "twice", 0, "", ""},
		{"2", "twice", 1, "", "can call Main only once"},
		{"", "setenv", 1, "", "set it before the program starts"},
		{"5000", "barrier", 1, "", "at most 4096 processes"},
	} {
		status, stdout, stderr := alone(t, test.ranks, "", test.program)
		if status != test.status || stdout != test.stdout || !strings.Contains(stderr, test.stderr) || test.stderr == "" && stderr != "" {
			t.Errorf("%+v: status %d, after:\n%s%s", test, status, stdout, stderr)
		}
	}
}

func TestWhatARankStartsBeforeMain(t *testing.T) {
	t.Parallel()
	for variables, want := range map[string]string{
		"":                            "",
		"COMMOPT_ALONE=1 COMMOPT_N=1": "9.0009765625 on 1\n9.0009765625 on 1\n",
		"COMMOPT_CLAIM=":              "9.0009765625 on 2\n",
	} {
		_, stdout, stderr := launch(t, "-n 2", nil, "starter with", variables)
		if stdout != want || strings.Contains(stderr, "has started this program before calling Main") != (want == "") {
			t.Errorf("with %q:\n%s%s", variables, stdout, stderr)
		}
	}
}

func TestAProgramsOwnRanksEndWithIt(t *testing.T) {
	t.Parallel()
	for s, status := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: 130} {
		r := start(t, []string{"COMMOPT_N=3"}, "spin")
		pids := r.pids(3)
		sendSignal(t, r.command.Process.Pid, s)
		r.ends(status, map[int]string{130: "interrupted"}[status])
		wantGone(t, pids)
	}
}

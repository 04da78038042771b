package launch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func launch(t *testing.T, flags string, stdin io.Reader, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errOut bytes.Buffer
	status, err := launchSelf(t.Context(), flags, args, stdin, &out, &errOut)
	if err != nil {
		t.Fatal(err)
	}
	return status, out.String(), errOut.String()
}

func wantOnce(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if count := strings.Count(output, text); count != 1 {
			t.Errorf("%q is said %d times in:\n%s", text, count, output)
		}
	}
}

func TestOutcomes(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		flags, program string
		status         int
		stderr         []string
	}{
		{"", "barrier", 0, nil},
		{"", "usage", 0, nil},
		{"", "nap", 0, nil},
		{"", "leak", 0, []string{"source rank 1, tag 5, count 3"}},
		{"", "error", 1, []string{"commopt: rank 1: out of luck\n"}},
		{"-transport tcp", "panic", 1, []string{"rank 1: panic at ", "out of luck"}},
		{"-transport tcp", "exit 3", 3, []string{"commopt: rank 1 exited with status 3\n"}},
		{"", "exit 0", 1, []string{"rank 1 exited with status 0 before the end of the job"}},
		{"", "newer", 1, []string{"commopt: the wire formats differ: the coordinator speaks version"}},
		{"", "vast", 1, []string{"par: out of memory for an array of ", " [4096]uint8: ", "more than a process can address"}},
		{"", "desert", 1, []string{"rank 1 exited with status 0 before"}},
		{"-transport tcp", "ring", 1, []string{"deadlock", "rank 0 -> rank 1 -> rank 2 -> rank 0", "rank 2: Send at ", "Sendrecv"}},
		{"-eager 8M", "ring", 0, nil},
		{"-topology dynamic", "jilt", 1, []string{"deadlock", "rank 0: Recv at ", "rank 1: finished"}},
		{"-no-deadlock-check -timeout 2s", "jilt", 1, []string{"timeout: rank 1 kept rank 0 waiting for 2s"}},
		{"-timeout 2s", "sleep", 1, []string{"timeout: rank 1 kept rank", "rank 1: running"}},
		{"-timeout 2s", "dawdle", 1, []string{"timeout: rank 1 did not join the job within 2s"}},
	} {
		t.Run(test.program+" "+test.flags, func(t *testing.T) {
			t.Parallel()
			status, stdout, stderr := launch(t, "-n 3 "+test.flags, nil, test.program)
			if status != test.status || test.stderr == nil && stderr != "" {
				t.Errorf("status %d, want %d, after:\n%s", status, test.status, stderr)
			}
			if wantOnce(t, stderr, test.stderr...); test.status != 0 {
				wantOnce(t, stderr, "commopt: ")
			}
			if strings.Contains(stdout, "pid") {
				wantOnce(t, stdout, "last words\n")
			}
		})
	}
}

func TestLinesStayWhole(t *testing.T) {
	_, stdout, _ := launch(t, "-n 4", nil, "chatter")
	lengths := make(map[byte][]int)
	for line := range strings.Lines(stdout + "\n") {
		if strings.Trim(line, line[:1]) != "\n" {
			t.Fatalf("a line of %d bytes mixes ranks", len(line))
		}
		lengths[line[0]] = append(lengths[line[0]], len(line)-1)
	}
	for _, rank := range []byte("0123") {
		if got := fmt.Sprint(lengths[rank]); got != "[10 100 300000 10 5000 1]" {
			t.Errorf("rank %c printed lines of %s", rank, got)
		}
	}
}

func TestInputGoesToRankZero(t *testing.T) {
	input := bytes.Repeat([]byte("0123456789\x00\r\n"), 100_000)
	_, stdout, _ := launch(t, "-n 2", bytes.NewReader(input), "digest", "a b", "-n")
	wantOnce(t, stdout, fmt.Sprintf(`0: %d %x ["a b" "-n"] ""`, len(input), sha256.Sum256(input)), "1: 0 ")

	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, input, 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	launch(t, "-n 2", file, "barrier") // which must leave the file unread
	_, stdout, _ = launch(t, "-n 2", file, "digest")
	wantOnce(t, stdout, fmt.Sprintf("0: %d ", len(input)), "1: 0 ")

	endless, _ := io.Pipe()
	defer func() { _ = endless.Close() }()
	for _, unread := range []io.Reader{bytes.NewReader(input), endless} {
		if status, _, stderr := launch(t, "-n 2", unread, "barrier"); status != 0 {
			t.Errorf("with input unread: status %d, %s", status, stderr)
		}
	}
}

func TestRestarts(t *testing.T) {
	t.Parallel()
	input := strings.Repeat("0123456789\x00\r\n", 100_000)
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(input), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var want string
	for _, length := range []int{100, 100 << 10, len(input)} {
		want += fmt.Sprintf("%x\n", sha256.Sum256([]byte(input[:length])))
	}
	for _, stdin := range []io.Reader{strings.NewReader(input), file} {
		status, stdout, stderr := launch(t, "-n 2 -restarts 5", stdin, "stumble", t.TempDir())
		if status != 0 || stdout != want || stderr != "commopt: rank 0: stumbled\ncommopt: restart 1 of 5\ncommopt: rank 0: stumbled\ncommopt: restart 2 of 5\n" {
			t.Errorf("status %d, after:\n%s%s", status, stdout, stderr)
		}
	}
	for program, want := range map[string][2]int{"exit 3": {3, 2}, "refuse": {2, 0}} {
		status, _, stderr := launch(t, "-n 2 -restarts 2", nil, program)
		if got := [2]int{status, strings.Count(stderr, "restart")}; got != want {
			t.Errorf("%s: status and restarts are %v, want %v", program, got, want)
		}
	}
}

func TestStatsFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stats.json")
	t.Setenv("COMMOPT_STATS", path)
	if launch(t, "-n 2", nil, "error"); exists(path) {
		t.Error("a failed job wrote its counts")
	}
	launch(t, "-n 4 -transport tcp -topology oneway", nil, "barrier")
	var got map[string]any
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &got) != nil {
		t.Fatalf("read %q, %v", text, err)
	}
	for name, want := range map[string]float64{"messages": 8, "bytes": 0, "barriers": 1, "fences": 0, "parks": 0, "fallbacks": 0, "connections": 12} {
		if got[name] != want {
			t.Errorf("%s is %v, want %v", name, got[name], want)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestJobsThatCannotStart(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	wantError := func(text string) func(int, error) {
		return func(status int, err error) {
			if status == 0 || err == nil || !strings.Contains(err.Error(), text) {
				t.Errorf("got status %d and %v, want %q", status, err, text)
			}
		}
	}
	wantError("starting rank 0")(Run(t.Context(), Options{}, absent, nil, nil, io.Discard, io.Discard))
	for flags, text := range map[string]string{
		"-n 100000":                       "at most 4096 processes",
		"-hosts a,-oProxyCommand=x":       "is not a host's name",
		"-hosts a -hostfile b":            "not both",
		"-hostfile " + absent:             "-hostfile: open",
		"-hosts=":                         "is empty",
		"-hostfile=":                      "is empty",
		"-restarts -1":                    "negative",
		"-env NO_SUCH_VARIABLE -env PATH": "no variable is named",
		"-stats " + filepath.Join(absent, "s.json"):        "-stats: cannot write",
		"-cpuprofile " + filepath.Join(absent, "p"):        "-cpuprofile: cannot write",
		"-cpuprofile " + absent + " -memprofile " + absent: "both name",
		"-topology tree -weights " + absent:                "-weights: ",
	} {
		wantError(text)(launchSelf(t.Context(), flags, []string{"barrier"}, nil, io.Discard, io.Discard))
	}
	t.Setenv("COMMOPT_TOPOLOGY", "star")
	wantError("COMMOPT_TOPOLOGY")(launchSelf(t.Context(), "", []string{"barrier"}, nil, io.Discard, io.Discard))
}

// commandsByHand plays another launcher, which sets the variables and nothing else.
func commandsByHand(t *testing.T, ranks int, program string, variables ...string) (commands []*exec.Cmd, outputs []*bytes.Buffer) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = listener.Close()
	for rank := range ranks {
		command, output := selfCommand(t.Context(), t, program), new(bytes.Buffer)
		command.Env = append(os.Environ(), fmt.Sprint("COMMOPT_N=", ranks), fmt.Sprint("COMMOPT_RANK=", rank),
			"COMMOPT_SECRET="+t.Name(), "COMMOPT_RENDEZVOUS="+listener.Addr().String())
		command.Env, command.Stderr = append(command.Env, variables...), output
		commands, outputs = append(commands, command), append(outputs, output)
	}
	return commands, outputs
}

func selfCommand(ctx context.Context, t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return exec.CommandContext(ctx, self, args...)
}

func TestUnderAnotherLauncher(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ program, variable, failure string }{
		{"barrier", "COMMOPT_TOPOLOGY=tree", ""},
		{"ring", "", "deadlock"},
		{"sleep", "COMMOPT_TIMEOUT=2s", "timeout: rank 1 kept"},
		{"exit 3", "", "rank 1"},
	} {
		t.Run(test.program, func(t *testing.T) {
			t.Parallel()
			commands, outputs := commandsByHand(t, 3, test.program, test.variable)
			for rank := range commands {
				if err := commands[len(commands)-1-rank].Start(); err != nil { // rank 0 last
					t.Fatal(err)
				}
			}
			var said string
			for rank, command := range commands {
				if err := command.Wait(); (err != nil) != (test.failure != "") {
					t.Errorf("rank %d: %v, %s", rank, err, outputs[rank])
				}
				said += outputs[rank].String()
			}
			if test.failure != "" {
				wantOnce(t, said, "commopt: ", test.failure)
			}
		})
	}
}

func TestMainAlone(t *testing.T) {
	for variable, want := range map[string]string{
		"COMMOPT_N=3":    "commopt: rank 1: out of luck\n",
		"COMMOPT_RANK=1": "a rank needs all of",
		"COMMOPT_N=many": "COMMOPT_N",
		"PMIX_RANK=1":    "does not say of how many",
	} {
		command := selfCommand(t.Context(), t, "error")
		command.Env = append(os.Environ(), variable)
		output, _ := command.CombinedOutput()
		if wantOnce(t, string(output), want); command.ProcessState.ExitCode() != 1 {
			t.Errorf("%s: status %d", variable, command.ProcessState.ExitCode())
		}
	}
}

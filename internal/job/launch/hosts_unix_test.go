//go:build unix

package launch

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestLostOutputFailsTheJob(t *testing.T) {
	t.Setenv("COMMOPT_SSH", `sh -c 'exec "$@"'`)
	for _, host := range []string{"localhost", "a"} {
		for _, program := range []string{"digest", "spin"} { // one that ends, and one that does not
			var stderr bytes.Buffer
			status, err := launchSelf(t.Context(), "-n 2 -restarts 1 -hosts "+host, []string{program}, nil, fullDisk{}, &stderr)
			if status != 1 || err != nil || stderr.String() != "commopt: the job's output is lost: no space left on device\n" {
				t.Errorf("%s on %s: status %d and %v, after:\n%s", program, host, status, err, &stderr)
			}
		}
	}
}

// The ranks that had started are killed, which is not the cause.
func TestAnAgentRunsOutOfDescriptors(t *testing.T) {
	t.Setenv("COMMOPT_SSH", `sh -c 'ulimit -n 40 && exec "$@"'`)
	status, _, stderr := launch(t, "-hosts a:20", nil, "barrier")
	if wantOnce(t, stderr, "commopt: host a, of rank 0 to rank 19: ", "raise `ulimit -n`"); status != 1 {
		t.Error("status", status)
	}
}

// The remote shell here is a local one. Package clustertest uses ssh itself.
func TestAgents(t *testing.T) {
	t.Setenv("COMMOPT_SSH", `sh -c 'echo Welcome to $0; test $0 != down && exec "$@"'`)
	input := bytes.Repeat([]byte("0123456789\x00\r\n"), 100_000)
	status, stdout, stderr := launch(t, "-hosts a,localhost,b:2", bytes.NewReader(input), "digest", "$HOME 'x", "\xff")
	if status != 0 || stderr != "" {
		t.Errorf("status %d, after:\n%s", status, stderr)
	}
	wantOnce(t, stdout, fmt.Sprintf(`0: %d %x ["$HOME 'x" "\xff"] ""`, len(input), sha256.Sum256(input)), "1: 0 ", "2: 0 ", "3: 0 ")

	status, stdout, stderr = launch(t, "-n 3 -hosts a", bytes.NewReader(input), "exit 3")
	if status != 3 || stderr != "commopt: rank 1 exited with status 3, on a\n" {
		t.Errorf("status %d, after:\n%s", status, stderr)
	}
	wantOnce(t, stdout, "last words\n")

	_, err := launchSelf(t.Context(), "-hosts a,down", []string{"barrier"}, nil, io.Discard, io.Discard)
	if err == nil || !strings.HasPrefix(err.Error(), "host down, of rank 1: ") {
		t.Error(err)
	}
}

// An answerer types once it has seen a question.
type answerer struct {
	seen     []byte
	keyboard io.WriteCloser
}

func (a *answerer) Write(p []byte) (int, error) {
	if a.seen = append(a.seen, p...); string(a.seen) == "how many? " {
		_, _ = io.WriteString(a.keyboard, "5\n")
	}
	return len(p), nil
}

func TestAPromptComesBeforeItsAnswer(t *testing.T) {
	t.Setenv("COMMOPT_SSH", `sh -c 'exec "$@"'`)
	for _, host := range []string{"localhost", "a"} {
		stdin, keyboard := io.Pipe()
		user := &answerer{keyboard: keyboard}
		status, err := launchSelf(t.Context(), "-n 2 -hosts "+host, []string{"ask"}, stdin, user, io.Discard)
		if _ = keyboard.Close(); status != 0 || err != nil || string(user.seen) != "how many? got 5\n" {
			t.Errorf("on %s: status %d and %v, after %q", host, status, err, user.seen)
		}
	}
}

package launch

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// readPIDs returns the first process ids that a job prints, and drops the rest of its output.
func readPIDs(t *testing.T, output io.Reader, count int) (pids []int) {
	lines := bufio.NewScanner(output)
	for len(pids) < count && lines.Scan() {
		var pid int
		if _, err := fmt.Sscanf(lines.Text(), "pid %d", &pid); err == nil {
			pids = append(pids, pid)
		}
	}
	if len(pids) < count {
		t.Fatalf("the job printed only %v", pids)
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	return pids
}

func wantGone(t *testing.T, pids []int) {
	t.Helper()
	for _, pid := range pids {
		for tries := 0; ; tries++ {
			stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
			if err != nil || bytes.Contains(stat, []byte(") Z ")) {
				break
			}
			if time.Sleep(10 * time.Millisecond); tries == 2000 {
				_ = syscall.Kill(pid, syscall.SIGKILL)
				t.Fatalf("process %d is left", pid)
			}
		}
	}
}

func sendSignal(t *testing.T, pid int, s syscall.Signal) {
	if err := syscall.Kill(pid, s); err != nil {
		t.Fatal(err)
	}
}

func TestFaultsLeaveNoProcess(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name, flags string
		signal      syscall.Signal // for one rank; zero interrupts the launcher
		status      int
		stderr      string
	}{
		{"killed over tcp", "-transport tcp", syscall.SIGKILL, 137, "was killed by signal 9"},
		{"killed over shm", "-transport shm", syscall.SIGKILL, 137, "was killed by signal 9"},
		{"stopped", "-timeout 2s", syscall.SIGSTOP, 1, "sent no heartbeat for 2s"},
		{"interrupted", "", 0, 130, "interrupted"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			output, stdout := io.Pipe()
			var stderr bytes.Buffer
			status := make(chan int, 1)
			go func() {
				code, err := launchSelf(ctx, "-n 3 "+test.flags, []string{"spin"}, nil, stdout, &stderr)
				_ = stdout.CloseWithError(err)
				status <- code
			}()
			pids := readPIDs(t, output, 3)
			if test.signal == 0 {
				interrupt()
			} else {
				sendSignal(t, pids[1], test.signal)
			}
			if got := <-status; got != test.status {
				t.Errorf("status %d, want %d", got, test.status)
			}
			wantOnce(t, stderr.String(), "commopt: ", test.stderr)
			wantGone(t, pids)
		})
	}
}

func TestKilledLauncherLeavesNoProcess(t *testing.T) {
	launcher := selfCommand(t.Context(), t, "launcher", "-n 3", "sleep")
	output, err := launcher.StdoutPipe()
	if err == nil {
		err = launcher.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	pids := readPIDs(t, output, 3)
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pids[0]))
	if !bytes.Contains(maps, []byte("/memfd:commopt (deleted)")) {
		t.Error("the default transport is not shared memory that has no name")
	}
	sendSignal(t, pids[0], syscall.SIGSTOP)
	sendSignal(t, launcher.Process.Pid, syscall.SIGKILL)
	_ = launcher.Wait()
	wantGone(t, pids)
}

func TestARanksChildrenEndWithIt(t *testing.T) {
	status, stdout, stderr := launch(t, "-n 2", nil, "child")
	if status != 0 {
		t.Fatal(stderr)
	}
	wantGone(t, readPIDs(t, strings.NewReader(stdout), 3))
}

// A script runs one job after another at one address, and a rank of the second is early.
func TestAnEarlyRankOfTheNextJobWaits(t *testing.T) {
	t.Parallel()
	commands, outputs := commandsByHand(t, 2, "listen")
	output, _ := commands[1].StdoutPipe()
	input, err := commands[1].StdinPipe()
	if err != nil || commands[0].Start() != nil || commands[1].Start() != nil {
		t.Fatal("the ranks did not start")
	}
	readPIDs(t, output, 1)
	early := selfCommand(t.Context(), t, "listen")
	early.Env = append(commands[1].Environ(), "COMMOPT_TIMEOUT=300ms")
	said, _ := early.CombinedOutput()
	wantOnce(t, string(said), "after 300ms: cannot join the job")
	_ = input.Close()
	if err := errors.Join(commands[0].Wait(), commands[1].Wait()); err != nil {
		t.Error(err, outputs)
	}
}

func TestKilledRankZeroLeavesNoNote(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	commands, _ := commandsByHand(t, 2, "barrier", "COMMOPT_RENDEZVOUS="+folder, "COMMOPT_IFACE=127.0.0.1")
	if err := commands[0].Start(); err != nil {
		t.Fatal(err)
	}
	awaitNotes := func(want int) {
		for tries := 0; ; tries++ {
			notes, _ := filepath.Glob(filepath.Join(folder, ".commopt-"+strings.Repeat("?", 16)))
			if len(notes) == want {
				return
			}
			if time.Sleep(10 * time.Millisecond); tries == 2000 {
				t.Fatalf("want %d notes, but have %v", want, notes)
			}
		}
	}
	awaitNotes(1)
	sendSignal(t, commands[0].Process.Pid, syscall.SIGKILL)
	_ = commands[0].Wait()
	awaitNotes(0)
}

func TestRanksTimeOutRankZeroThemselves(t *testing.T) {
	t.Parallel()
	commands, outputs := commandsByHand(t, 2, "spin", "COMMOPT_TIMEOUT=2s")
	output, err := commands[0].StdoutPipe()
	if err != nil || commands[0].Start() != nil || commands[1].Start() != nil {
		t.Fatal("the ranks did not start")
	}
	sendSignal(t, readPIDs(t, output, 1)[0], syscall.SIGSTOP)
	if commands[1].Wait() == nil {
		t.Error("rank 1 succeeded")
	}
	wantOnce(t, outputs[1].String(), "timeout: rank 0 sent no heartbeat for 2s")
	_ = commands[0].Process.Kill()
	_ = commands[0].Wait()
}

//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/launch"
	"github.com/commopt/commopt/internal/testtools/scratch"
	"github.com/commopt/commopt/runtime/checkpoint"
	"github.com/commopt/commopt/runtime/par"
)

// With this variable the test binary is a launcher of so many ranks, which a test can kill.
const launcherVariable = "HEAT_TEST_RANKS"

func TestMain(m *testing.M) {
	if ranks, err := strconv.Atoi(os.Getenv(launcherVariable)); err == nil {
		opts := launch.Options{Settings: settings.Defaults()}
		opts.Ranks = ranks
		opts.CatchSignals()
		status, err := launch.Run(context.Background(), opts, os.Args[1], os.Args[2:], nil, os.Stdout, os.Stderr)
		if err != nil {
			panic(err)
		}
		os.Exit(status)
	}
	m.Run()
}

// savedStep returns 0 until there is a file. Whenever there is one, it has to be whole.
func savedStep(t *testing.T, file string) (step int) {
	if _, err := os.Stat(file); err != nil {
		return 0
	}
	if err := par.Run(1, func(w *par.World) error {
		u := par.NewArray2[float64](par.Block2(w, 61, 61))
		return checkpoint.Restore(w, file, checkpoint.Value("step", &step), checkpoint.Array2("u", &u))
	}); err != nil {
		t.Fatal(err)
	}
	return step
}

func TestInterruptedAndResumed(t *testing.T) {
	t.Setenv("GOEXPERIMENT", scratch.Experiment())
	dir := t.TempDir()
	binary, resumed, straight := filepath.Join(dir, "heat.exe"), filepath.Join(dir, "resumed"), filepath.Join(dir, "straight")
	build := gocmd.Args{Flags: []gocmd.Flag{{Name: "o", Value: binary}, {Name: "ldflags", Value: "-s"}}}
	if err := optimize.Go(t.Context(), "build", build, 0, os.Stderr, os.Stderr); err != nil {
		t.Fatal(err)
	}
	job := func(ranks int, file string, steps, every int) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), os.Args[0], binary, "-n=61", "-checkpoint", file, fmt.Sprint("-steps=", steps), fmt.Sprint("-every=", every))
		cmd.Env, cmd.Stderr = append(os.Environ(), fmt.Sprint(launcherVariable, "=", ranks)), os.Stderr
		return cmd
	}

	step := 0
	for _, c := range []struct {
		ranks  int
		signal syscall.Signal
	}{{4, syscall.SIGKILL}, {3, syscall.SIGUSR1}, {3, syscall.SIGKILL}, {1, syscall.SIGKILL}, {2, syscall.SIGTERM}, {2, syscall.SIGKILL}} {
		every := 1 // so that a kill mostly falls within a save
		if c.signal != syscall.SIGKILL {
			every = 100
		}
		var output strings.Builder
		cmd := job(c.ranks, resumed, 1<<40, every)
		cmd.Stdout = &output
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for start := step; step < start+3; step = savedStep(t, resumed) {
			select {
			case err := <-ended:
				t.Fatalf("the job ended by itself: %v", err)
			case <-time.After(5 * time.Millisecond):
			}
		}
		if err := cmd.Process.Signal(c.signal); err != nil {
			t.Fatal(err)
		}
		err := <-ended
		step = savedStep(t, resumed)
		if stopped := fmt.Sprintf("stopped by a signal at step %d\n", step); c.signal != syscall.SIGKILL && (err != nil || !strings.HasSuffix(output.String(), stopped)) {
			t.Errorf("after %v the file is at step %d, and the job ended with %v and printed\n%s", c.signal, step, err, &output)
		}
	}

	got, err := job(3, resumed, step+40, 7).Output()
	if err != nil {
		t.Fatal(err)
	}
	want, err := job(4, straight, step+40, 1<<40).Output()
	if err != nil {
		t.Fatal(err)
	}
	if first, rest, _ := strings.Cut(string(got), "\n"); !strings.HasPrefix(first, "resumed at step") || rest != string(want) {
		t.Errorf("the interrupted run printed\n%sand the other\n%s", got, want)
	}
	a, _ := os.ReadFile(resumed)
	b, _ := os.ReadFile(straight)
	if len(a) < 61*61*8 || !bytes.Equal(a, b) {
		t.Error("the final states differ")
	}
	if files, _ := os.ReadDir(dir); len(files) != 3 {
		t.Errorf("a killed save's file is still there: %v", files)
	}
}

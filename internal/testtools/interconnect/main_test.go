package interconnect

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/command/gocmd"
)

// conform names the conformance suite among the programs of comm's test
// binary, and needs five ranks.
const conform = "conform-as-a-rank"

// hang is when a job that has not ended is killed.
const hang = 2 * time.Minute

var (
	long     = os.Getenv("COMMOPT_TEST_LONG") != ""
	binaries string // the folder
)

func needLong(t *testing.T) {
	if !long {
		t.Skip("set COMMOPT_TEST_LONG=1")
	}
}

func TestMain(m *testing.M) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "COMMOPT_") {
			_ = os.Unsetenv(name)
		}
	}
	var err error
	if binaries, err = os.MkdirTemp("", "commopt-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaries)
	m.Run()
}

// build returns comm's test binary, built once for each name.
func build(t *testing.T, name string, flags ...gocmd.Flag) string {
	t.Helper()
	return compile(t, name, flags, "../../../runtime/comm", "test", "-c", "-vet=off")
}

func compile(t *testing.T, name string, flags []gocmd.Flag, pkg, verb string, args ...string) string {
	t.Helper()
	binary := filepath.Join(binaries, name)
	if _, err := os.Stat(binary); err == nil {
		return binary
	}
	var output bytes.Buffer
	g, err := gocmd.New(context.Background(), ".", flags)
	if err == nil {
		err = g.Run(t.Context(), &output, &output, verb, append(args, "-o", binary, pkg)...)
	}
	if err != nil || output.Len() > 0 {
		t.Fatalf("building: %v\n%s", err, &output)
	}
	return binary
}

// A process has been started, with its output kept.
type process struct {
	cmd    *exec.Cmd
	output bytes.Buffer
}

func start(t *testing.T, cmd *exec.Cmd, environment ...string) *process {
	t.Helper()
	p := &process{cmd: cmd}
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), environment...), &p.output, &p.output, time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

// An outcome is that of all of a job's processes.
type outcome struct {
	t         *testing.T
	output    string
	succeeded int
	failed    int
}

func wait(t *testing.T, processes ...*process) outcome {
	t.Helper()
	timer := time.AfterFunc(hang, func() {
		for _, p := range processes {
			_ = p.cmd.Process.Kill()
		}
	})
	o := outcome{t: t}
	for _, p := range processes {
		if p.cmd.Wait() == nil {
			o.succeeded++
		} else {
			o.failed++
		}
		o.output += p.output.String()
	}
	if !timer.Stop() {
		t.Fatalf("the job hung:\n%s", o.output)
	}
	return o
}

func (o outcome) wantSuccess(texts ...string) {
	o.t.Helper()
	if o.failed > 0 || strings.Contains(o.output, "commopt:") {
		o.t.Fatalf("%d processes failed:\n%s", o.failed, o.output)
	}
	o.wantOnce(texts)
}

func (o outcome) wantFailure(texts ...string) {
	o.t.Helper()
	if o.succeeded > 0 {
		o.t.Errorf("%d processes succeeded:\n%s", o.succeeded, o.output)
	}
	o.wantOnce(texts)
}

func (o outcome) wantOnce(texts []string) {
	o.t.Helper()
	for _, text := range texts {
		if count := strings.Count(o.output, text); count != 1 {
			o.t.Errorf("the output says %q %d times:\n%s", text, count, o.output)
		}
	}
}

// counting returns the variable that asks for statistics, and a check of what carried the messages.
func counting(t *testing.T) (variable string, want func(connections, segments int)) {
	file := filepath.Join(t.TempDir(), "stats.json")
	return "COMMOPT_STATS=" + file, func(connections, segments int) {
		t.Helper()
		var stats struct{ Messages, Connections, Segments int }
		text, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(text, &stats)
		}
		if err != nil || stats.Messages == 0 || stats.Connections != connections || stats.Segments != segments {
			t.Errorf("%+v, %v; want %d connections and %d segments", stats, err, connections, segments)
		}
	}
}

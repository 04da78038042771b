package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

//go:embed peer/probe.c
var peerSource []byte

const module = "github.com/commopt/commopt"

type bench struct {
	folder   string
	rounds   int
	patience time.Duration // what is left of it
	mpirun   string        // empty without Open MPI
}

// A trial is one run of a probe.
type trial struct {
	ranks             int
	transport         string
	kernel            string
	bytes, iterations int
}

func (t trial) arguments() []string {
	return []string{t.kernel, strconv.Itoa(t.bytes), strconv.Itoa(t.iterations)}
}

// An outcome is what a probe printed, and what its whole job took.
type outcome struct {
	value     float64
	wall, cpu time.Duration
}

func (b *bench) path(name string) string { return filepath.Join(b.folder, name) }

func (b *bench) build() error {
	if _, _, err := execute("go", "build", "-o", b.folder, module+"/cmd/commopt", module+"/bench/messages/probe"); err != nil {
		return err
	}
	mpicc, mpirun := findOpenMPI("mpicc"), findOpenMPI("mpirun")
	if mpicc == "" || mpirun == "" {
		log.Print("Open MPI is not installed (on Debian: apt-get install openmpi-bin libopenmpi-dev), so its columns stay empty")
		return nil
	}
	b.mpirun = mpirun
	if err := os.WriteFile(b.path("peer.c"), peerSource, 0o600); err != nil {
		return err
	}
	_, _, err := execute(mpicc, "-O3", "-o", b.path("peer"), b.path("peer.c"))
	return err
}

func findOpenMPI(tool string) string {
	if path, err := exec.LookPath(tool + ".openmpi"); err == nil {
		return path
	}
	if _, err := exec.LookPath("ompi_info"); err != nil {
		return ""
	}
	path, _ := exec.LookPath(tool)
	return path
}

func (b *bench) commopt(t trial, flags ...string) (outcome, error) {
	args := append([]string{"run", "-n", strconv.Itoa(t.ranks), "-transport", t.transport}, flags...)
	return b.measure(b.path("commopt"), append(append(args, b.path("probe")), t.arguments()...))
}

func (b *bench) openMPI(t trial) (outcome, error) {
	args := strings.Fields("--oversubscribe --mca oob_tcp_if_include lo --mca pml ob1 -n " + strconv.Itoa(t.ranks))
	if os.Geteuid() == 0 {
		args = append(args, "--allow-run-as-root")
	}
	if t.transport == "tcp" {
		args = append(args, "--mca", "btl", "tcp,self", "--mca", "btl_tcp_if_include", "lo")
	} else {
		args = append(args, "--mca", "btl", "vader,self")
	}
	return b.measure(b.mpirun, append(append(args, b.path("peer")), t.arguments()...))
}

func (b *bench) measure(program string, args []string) (outcome, error) {
	return b.undisturbed(func() (outcome, error) { return measureOnce(program, args) })
}

func measureOnce(program string, args []string) (outcome, error) {
	start := time.Now()
	output, state, err := execute(program, args...)
	if err != nil {
		return outcome{}, err
	}
	o := outcome{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime()}
	if o.value, err = strconv.ParseFloat(strings.TrimSpace(output), 64); err != nil {
		return o, fmt.Errorf("%s %v printed %q, not a number", program, args, output)
	}
	return o, nil
}

func execute(program string, args ...string) (output string, state *os.ProcessState, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		return "", nil, fmt.Errorf("%v: %w\n%s", command, err, &stderr)
	}
	return string(stdout), command.ProcessState, nil
}

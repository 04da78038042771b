// Package rig builds the benchmarks' contenders in a temporary folder, and runs
// them while the machine is quiet.
package rig

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/commopt/commopt/internal/testtools/scratch"
)

// Transports are those on which contenders are compared.
var Transports = []string{"tcp", "shm"}

// A Rig is one run of a benchmark.
type Rig struct {
	Rounds int

	ctx           context.Context
	root, folder  string
	patience      time.Duration // what is left of it
	mpicc, mpirun string
	petscVersion  string
}

// Main parses the flags, to which it adds -rounds and -patience, and runs a
// benchmark. It removes all that was built, even after an interrupt.
func Main(name string, rounds int, benchmark func(*Rig) error) {
	log.SetFlags(0)
	flag.IntVar(&rounds, "rounds", rounds, "the `number` of times that each figure is measured")
	patience := flag.Duration("patience", time.Minute, "how long, in all, to wait for other programs to leave the cores")
	flag.Parse()
	if err := host(rounds, *patience, benchmark); err != nil {
		log.Fatal(name, ": ", err)
	}
}

func host(rounds int, patience time.Duration, benchmark func(*Rig) error) error {
	if rounds < 1 {
		return fmt.Errorf("-rounds has to be at least 1, not %d", rounds)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	folder, err := os.MkdirTemp("", "commopt-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	r, err := New(ctx, folder)
	if err != nil {
		return err
	}
	r.Rounds, r.patience = rounds, patience
	return benchmark(r)
}

// New returns a rig that builds in folder, measures once and waits for nobody.
func New(ctx context.Context, folder string) (*Rig, error) {
	root, err := scratch.Root()
	return &Rig{Rounds: 1, ctx: ctx, root: root, folder: folder}, err
}

// Choose returns those of all that the user has named, or all if none is named.
func Choose[T any](kind string, all []T, nameOf func(T) string, named []string) ([]T, error) {
	var names []string
	for _, x := range all {
		names = append(names, nameOf(x))
	}
	for _, name := range named {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no %s %q; choose from %s", kind, name, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(x T) bool {
		return len(named) > 0 && !slices.Contains(named, nameOf(x))
	}), nil
}

// Turns returns the order of contenders in a round. It alternates, so that none
// always runs first.
func Turns[T any](round int, contenders []T) []T {
	order := slices.Clone(contenders)
	if round%2 == 1 {
		slices.Reverse(order)
	}
	return order
}

// List splits the value of a flag at its commas.
func List(value string) []string {
	return strings.FieldsFunc(value, func(c rune) bool { return c == ',' })
}

// Context ends when the user interrupts the benchmark.
func (r *Rig) Context() context.Context { return r.ctx }

// Path returns the place of a file in the temporary folder.
func (r *Rig) Path(name ...string) string { return filepath.Join(r.folder, filepath.Join(name...)) }

// BuildGo builds the commopt command, and other packages of the checkout as they are.
func (r *Rig) BuildGo(packages ...string) error {
	_, err := r.execute(append([]string{"go", "build", "-o", r.folder, "./cmd/commopt"}, packages...))
	return err
}

// BuildPar builds packages with commopt into a subfolder. Flags may precede them.
func (r *Rig) BuildPar(subfolder string, args ...string) error {
	_, err := r.execute(append([]string{r.Path("commopt"), "build", "-o", r.Path(subfolder) + string(filepath.Separator)}, args...))
	return err
}

// A Command is a program and its arguments. As in a shell, words such as
// COMMOPT_N=4 may come first, and set variables.
type Command []string

// Launch returns the command that runs a job: the launcher's flags, a binary and its arguments.
func (r *Rig) Launch(ranks int, transport string, job ...string) Command {
	return append(Command{r.Path("commopt"), "run", "-n", strconv.Itoa(ranks), "-transport", transport}, job...)
}

// An Outcome is what a command printed, and what it took.
type Outcome struct {
	Output    string
	Log       string // its standard error
	Wall, CPU time.Duration
}

// Measure runs a command, and reads its output as fmt.Sscanf would.
func (r *Rig) Measure(command Command, format string, into ...any) (Outcome, error) {
	o, err := r.undisturbed(command)
	if err != nil {
		return o, err
	}
	if _, err := fmt.Sscanf(o.Output, format, into...); err != nil {
		return o, fmt.Errorf("%s printed %q: %w", strings.Join(command, " "), o.Output, err)
	}
	return o, nil
}

// A Timing is what a kernel printed, and what its whole job took.
type Timing struct {
	Milliseconds float64 // per step
	Megabytes    float64 // at a process's peak, or 0 where the system does not say
	Outcome
}

// Time runs a kernel.
func (r *Rig) Time(kernel Command) (t Timing, err error) {
	t.Outcome, err = r.Measure(kernel, "%g ms/step, %g MB", &t.Milliseconds, &t.Megabytes)
	return t, err
}

func (r *Rig) execute(command Command) (Outcome, error) {
	ctx, cancel := context.WithTimeout(r.ctx, 10*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	program := slices.IndexFunc(command, func(word string) bool { return !strings.HasPrefix(word, "COMMOPT_") })
	cmd := exec.CommandContext(ctx, command[program], command[program+1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.root, append(os.Environ(), command[:program]...), &stderr
	// Killed outright, mpirun would leave its ranks behind.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	start := time.Now()
	stdout, err := cmd.Output()
	if err != nil {
		return Outcome{}, fmt.Errorf("%v: %w\n%s", cmd, err, &stderr)
	}
	return Outcome{string(stdout), stderr.String(), time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
}

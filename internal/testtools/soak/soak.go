// Package soak kills a random rank of examples/heat at a random moment, and
// checks that the job ends, says why, leaves nothing behind, and resumes to the
// same bits. It needs Linux, and ranks whose processes this host can see.
package soak

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	mostRanks = 6

	// hang is above the minute that ranks wait for one that was killed before it joined.
	hang = 2 * time.Minute

	orphanPatience = 5 * time.Second
)

// A Soak is a series of runs under one launcher.
type Soak struct {
	Heat string // the binary
	Dir  string // for the runs' files

	// Launcher is the words before the program, with {n} for the number of
	// ranks. Unless they include -restarts, a failed job is started again from here.
	Launcher []string

	result    result
	durations map[shape]time.Duration // of undisturbed runs
}

type shape struct {
	ranks     int
	transport string
}

// A result is what heat prints last, and its last checkpoint.
type result struct{ line, checkpoint string }

// A Plan is what a seed stands for.
type Plan struct {
	shape
	topology string
	victim   int
	moment   float64 // as a share of an undisturbed run
}

// NewPlan always gives a seed the same plan.
func NewPlan(seed uint64) Plan {
	dice := rand.New(rand.NewPCG(seed, 0))
	ranks := 2 + dice.IntN(mostRanks-1)
	return Plan{
		shape:    shape{ranks, []string{"shm", "tcp"}[dice.IntN(2)]},
		topology: []string{"static", "oneway", "dynamic", "tree"}[dice.IntN(4)],
		victim:   dice.IntN(ranks),
		moment:   dice.Float64() * dice.Float64(), // start-up is short, and has the most states
	}
}

func (p Plan) String() string {
	return fmt.Sprintf("rank %d of %d killed at %.0f%%, %s %s", p.victim, p.ranks, 100*p.moment, p.transport, p.topology)
}

// An Outcome describes a run that passed.
type Outcome struct {
	Resumed bool // there was a checkpoint by the time of the kill
	Named   bool // commopt named the rank, and did not leave that to another launcher
}

// Run carries out a plan. If the job is over before the kill, it is run again
// with an earlier one.
func (s *Soak) Run(ctx context.Context, p Plan) (Outcome, error) {
	duration, err := s.undisturbed(ctx, p)
	if err != nil {
		return Outcome{}, fmt.Errorf("without a kill: %w", err)
	}
	for delay := time.Duration(p.moment * float64(duration)); ; delay /= 2 {
		t, err := s.trial(ctx, p, delay)
		switch {
		case err != nil:
			return Outcome{}, err
		case t.failures > 0:
			return t.judge()
		case delay == 0:
			return Outcome{}, t.fault(errors.New("no kill makes the job fail"))
		}
	}
}

func (s *Soak) undisturbed(ctx context.Context, p Plan) (time.Duration, error) {
	if duration, known := s.durations[p.shape]; known {
		return duration, nil
	}
	began := time.Now()
	p.victim = nobody
	t, err := s.trial(ctx, p, 0)
	if err != nil {
		return 0, err
	}
	if t.failures > 0 {
		return 0, t.fault(errors.New("the job failed"))
	}
	if s.durations == nil {
		s.durations = map[shape]time.Duration{}
	}
	s.durations[p.shape] = time.Since(began)
	return s.durations[p.shape], nil
}

const nobody = -1

// A trial is one job, up to its success.
type trial struct {
	*Soak
	Plan
	dir            string
	mark           Mark
	stdout, stderr bytes.Buffer
	failures       int
}

func (s *Soak) trial(ctx context.Context, p Plan, delay time.Duration) (t *trial, err error) {
	t = &trial{Soak: s, Plan: p, mark: NewMark()}
	if t.dir, err = os.MkdirTemp(s.Dir, "run-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(t.dir)
	defer t.mark.KillAll()
	err = t.launch(ctx, p.victim, delay)
	if _, failed := errors.AsType[*exec.ExitError](err); failed && !t.restartsItself() {
		t.failures++
		err = t.launch(ctx, nobody, 0)
	}
	t.failures += strings.Count(t.stderr.String(), restartLine)
	if err == nil {
		err = t.compare()
	}
	return t, t.fault(err)
}

const restartLine = "commopt: restart "

func (s *Soak) restartsItself() bool {
	return strings.Contains(strings.Join(s.Launcher, " "), "-restarts")
}

func (t *trial) launch(ctx context.Context, victim int, delay time.Duration) error {
	var words []string
	for _, word := range t.Launcher {
		words = append(words, strings.ReplaceAll(word, "{n}", strconv.Itoa(t.ranks)))
	}
	words = append(words, t.Heat, "-n=48", "-steps=600", "-every=20", "-checkpoint", filepath.Join(t.dir, "checkpoint"))
	ctx, cancel := context.WithTimeoutCause(ctx, hang, fmt.Errorf("the job hung for %v", hang))
	defer cancel()
	job := exec.CommandContext(ctx, words[0], words[1:]...)
	job.Env = append(os.Environ(), string(t.mark), "COMMOPT_TRANSPORT="+t.transport, "COMMOPT_TOPOLOGY="+t.topology)
	job.Stdout, job.Stderr, job.WaitDelay = &t.stdout, &t.stderr, orphanPatience
	if err := job.Start(); err != nil {
		return err
	}
	hunt, callOff := context.WithCancel(ctx)
	hunted := make(chan struct{})
	go func() {
		defer close(hunted)
		if victim != nobody {
			t.kill(hunt, victim, delay)
		}
	}()
	err := job.Wait()
	callOff()
	if <-hunted; ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if left := t.mark.AwaitNone(orphanPatience); left != nil {
		return fmt.Errorf("processes are left: %v", left)
	}
	return err
}

// kill waits for the delay, and then for the victim to exist.
func (t *trial) kill(ctx context.Context, victim int, delay time.Duration) {
	for ; ; delay = time.Millisecond {
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		}
		for _, p := range t.mark.Processes() {
			if p.Name == filepath.Base(t.Heat) && p.Rank() == victim {
				p.Kill()
				return
			}
		}
	}
}

// compare holds every job to the result of the first, which nobody disturbed.
func (t *trial) compare() error {
	if files, _ := filepath.Glob(filepath.Join(t.dir, "*")); len(files) != 1 {
		return fmt.Errorf("want only a checkpoint, but the files are %v", files)
	}
	checkpoint, err := os.ReadFile(filepath.Join(t.dir, "checkpoint"))
	if err != nil {
		return err
	}
	lines := strings.Split(strings.TrimSpace(t.stdout.String()), "\n")
	got := result{lines[len(lines)-1], string(checkpoint)}
	if t.result == (result{}) && strings.Contains(got.line, " bits ") {
		t.result = got
	}
	if got != t.result {
		return fmt.Errorf("the last line or the checkpoint differs; the first run printed %q", t.result.line)
	}
	return nil
}

func (t *trial) judge() (Outcome, error) {
	said := t.stderr.String()
	reports := strings.Count(said, "commopt: ") - strings.Count(said, restartLine)
	o := Outcome{
		Resumed: strings.Contains(t.stdout.String(), "resumed at step"),
		Named:   strings.Contains(said, fmt.Sprintf("commopt: rank %d was killed", t.victim)) || strings.Contains(said, fmt.Sprintf("commopt: rank %d has gone", t.victim)),
	}
	// Another launcher may end the job before its ranks have met.
	if t.restartsItself() && (reports != 1 || !o.Named) {
		return o, t.fault(errors.New("want one report, which names the rank"))
	}
	return o, nil
}

func (t *trial) fault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\n%s%s", err, &t.stdout, &t.stderr)
}

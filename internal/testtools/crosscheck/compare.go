package crosscheck

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/commopt/commopt/internal/testtools/crosscheck/driver"
	"github.com/commopt/commopt/internal/testtools/randprog"
)

// runsAtOnce exceeds the cores because a run mostly waits for delayed messages.
const runsAtOnce = 6

// compare gives each program processes of its own, so that a crash is its own too.
func (t *Tally) compare(ctx context.Context, dir string, programs []randprog.Program, runsOf func(string) []driver.Run) error {
	tallies := make([]Tally, len(programs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runsAtOnce)
	for i, p := range programs {
		group.Go(func() error { return tallies[i].compareOne(ctx, dir, p, runsOf(p.Name)) })
	}
	err := group.Wait()
	for i, one := range tallies {
		if one.Fallbacks > 0 {
			t.Batched = append(t.Batched, programs[i].Name)
		}
		t.Runs += one.Runs
		t.Fallbacks += one.Fallbacks
		t.Failures = append(t.Failures, one.Failures...)
	}
	return err
}

func (t *Tally) compareOne(ctx context.Context, dir string, p randprog.Program, runs []driver.Run) error {
	reference, crash := execute(ctx, filepath.Join(dir, referenceBinary), runs[:1])
	if len(reference) == 0 {
		return fmt.Errorf("the reference cannot run %s: %s", p.Name, crash)
	}
	want := reference[0]
	if want.Err != "" && !strings.Contains(want.Err, "out of range") {
		return fmt.Errorf("%s breaks the rules: %s", p.Name, want.Err)
	}

	results, crash := execute(ctx, filepath.Join(dir, rewrittenBinary), runs)
	for i, run := range runs {
		kind, detail := "crashes: "+generalize(crash), crash
		if i < len(results) {
			t.Runs++
			t.Fallbacks += results[i].Fallbacks
			kind, detail = judge(p, results[i], want)
		}
		if kind != "" {
			t.Failures = append(t.Failures, Failure{p, run.Mode + " " + kind, detail, &run})
			break
		}
	}
	return ctx.Err()
}

// execute returns fewer results than runs if the binary crashes.
func execute(ctx context.Context, binary string, runs []driver.Run) (results []driver.Result, crash string) {
	var stdin, stdout, stderr bytes.Buffer
	for _, run := range runs {
		if err := json.NewEncoder(&stdin).Encode(run); err != nil {
			return nil, err.Error()
		}
	}
	cmd := exec.CommandContext(ctx, binary)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = &stdin, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		crash = fmt.Sprint(&stderr, err)
	}
	for dec := json.NewDecoder(&stdout); ; {
		var result driver.Result
		if dec.Decode(&result) != nil {
			return results, crash
		}
		results = append(results, result)
	}
}

// judge returns the kind "" if got is right.
func judge(p randprog.Program, got, want driver.Result) (kind, detail string) {
	switch {
	case want.Err != "" && got.Err == "":
		return "hides a failure", "the reference fails with: " + want.Err
	case want.Err == "" && got.Err != "":
		return "adds a failure: " + generalize(got.Err), got.Err
	case want.Err != "" && !strings.Contains(got.Err, "out of range"):
		return "changes a failure: " + generalize(got.Err), fmt.Sprintf(" got %s\nwant %s", got.Err, want.Err)
	case want.Err != "" && !strings.Contains(got.Err, p.Name+".go:") && !strings.Contains(got.Err, "kit.go:"):
		return "does not name the line that failed", got.Err
	case slices.Equal(got.Lines, want.Lines):
		return "", ""
	}
	for i, line := range got.Lines[:min(len(got.Lines), len(want.Lines))] {
		if line != want.Lines[i] {
			return "differs", fmt.Sprintf("line %d of the trace:\n got %s\nwant %s", i+1, line, want.Lines[i])
		}
	}
	return "differs", fmt.Sprintf("the trace has %d lines, want %d", len(got.Lines), len(want.Lines))
}

package survey

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/load"
)

// A surveyor does one job.
type surveyor struct {
	Job
	temp    string
	g       *gocmd.Go
	loading sync.Mutex // held while the go command may be running
}

func (s *surveyor) run(ctx context.Context, checks []*analysis.Analyzer, deliver func(Report) error) error {
	checks, err := Select(checks, s.CheckFlags)
	if err != nil {
		return err
	}
	if err := s.prepare(ctx); err != nil {
		r := s.newReport(Checked)
		r.stall(err)
		return deliver(r.Report)
	}
	checked := s.check(ctx, checks)
	if err := s.g.Outdated(); err != nil {
		checked.Faults = append(checked.Faults, err.Error())
	}
	if err := deliver(checked); err != nil {
		return err
	}
	return deliver(s.plan(ctx))
}

// prepare sets up the go command, with an overlay for the unsaved files.
func (s *surveyor) prepare(ctx context.Context) error {
	s.loading.Lock()
	defer s.loading.Unlock()
	args, err := gocmd.Parse(gocmd.Build, flag.NewFlagSet("", flag.ContinueOnError), s.BuildFlags)
	if err != nil {
		return fmt.Errorf("gopls's setting buildFlags: %w", err)
	}
	g, err := gocmd.New(ctx, s.Root, args.Flags)
	if err != nil {
		return err
	}
	overlay := gocmd.Overlay{}
	maps.Copy(overlay, g.Overlay)
	for i, name := range slices.Sorted(maps.Keys(s.Open)) {
		if cached.MatchString(name) {
			continue
		}
		// Even a saved file is copied: it may change on disk before the editor hears of it.
		overlay[name] = filepath.Join(s.temp, strconv.Itoa(i)+"-"+filepath.Base(name))
		if saved, _ := os.ReadFile(name); filepath.Ext(name) != ".go" && string(saved) == s.Open[name] {
			delete(overlay, name)
		} else if err := os.WriteFile(overlay[name], []byte(s.Open[name]), 0o600); err != nil {
			return err
		}
	}
	file := filepath.Join(s.temp, "overlay.json")
	s.g = g.With(gocmd.Flag{Name: "overlay", Value: file})
	s.g.Overlay = overlay
	return overlay.WriteFile(file)
}

// A report is a Report in the making.
type report struct {
	Report
	read func(name string) ([]byte, error)
}

func (s *surveyor) newReport(stage Stage) *report {
	read := func(name string) ([]byte, error) { return s.g.Overlay.ReadFile(name) }
	return &report{Report{Stage: stage, Sources: map[string][]byte{}}, read}
}

// load returns nil if nothing could be loaded. It notes in r what is broken.
func (s *surveyor) load(ctx context.Context, q query, r *report) *load.Draft {
	s.loading.Lock()
	defer s.loading.Unlock()
	draft, err := load.NewDraft(ctx, s.g, q.patterns, load.DraftOptions{Tests: q.tests, Libraries: r.Stage == Checked})
	if err != nil {
		r.stall(err)
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(draft.Broken)) {
		if isTest(name) || !q.tests || r.Stage == Checked {
			r.Broken, r.Cause = append(r.Broken, name), cmp.Or(r.Cause, draft.Broken[name].Error())
		}
	}
	return draft
}

func (r *report) stall(err error) {
	r.Stalled, r.Cause = true, err.Error()
	// What the go command objects to, such as a half-typed go.mod, gopls shows.
	if _, ok := errors.AsType[gocmd.Diagnostics](err); !ok {
		r.fault(err)
	}
}

func (r *report) fault(err error) {
	if !slices.Contains(r.Faults, err.Error()) {
		r.Faults = append(r.Faults, err.Error())
	}
}

// source returns a file's text, and adds it to the report.
func (r *report) source(name string) []byte {
	if _, ok := r.Sources[name]; !ok {
		r.Sources[name], _ = r.read(name) // a //line directive may name a file that is not there
	}
	return r.Sources[name]
}

package lsp

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/commopt/commopt/internal/command/lsp/protocol"
	"github.com/commopt/commopt/internal/command/lsp/survey"
)

// pause is how long typing has to stop before a survey starts.
const pause = 150 * time.Millisecond

// maxAlerts is how many of commopt's own faults pop up in a session. All are logged.
const maxAlerts = 3

type surveyFunc func(context.Context, survey.Job, func(survey.Report)) error

// A schedule runs rounds of surveys, one at a time. A round covers every module
// with an open file, since an edit in one may change the findings in another.
// Whatever could change its outcome cancels it under the session's lock, so a
// report that is accepted is about the present text.
type schedule struct {
	ctx     context.Context
	run     surveyFunc
	round   int
	cancel  context.CancelFunc
	done    chan struct{} // closed when all rounds so far have ended
	busy    bool          // the present round has not
	stopped bool

	alerts []string
	cause  string // the last one logged
}

func newSchedule(ctx context.Context, run surveyFunc) schedule {
	done := make(chan struct{})
	close(done)
	return schedule{ctx: ctx, run: run, cancel: func() {}, done: done}
}

func (s *session) stopSurveys() {
	s.cancel()
	s.stopped, s.busy = true, false
}

func (s *session) surveyAfter(delay time.Duration) {
	if s.stopped {
		return
	}
	s.cancel()
	ctx, cancel := context.WithCancel(s.ctx)
	previous, done := s.done, make(chan struct{})
	s.round, s.cancel, s.done, s.busy = s.round+1, cancel, done, true
	go func() {
		defer close(done)
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
		<-previous
		s.surveyAll(ctx)
	}()
}

// unlessCancelled runs a step of a round under the lock.
func (s *session) unlessCancelled(ctx context.Context, step func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() == nil {
		step()
	}
}

func (s *session) surveyAll(ctx context.Context) {
	jobs := s.jobs(ctx)
	s.unlessCancelled(ctx, func() {
		maps.DeleteFunc(s.modules, func(root string, m *module) bool {
			gone := !slices.ContainsFunc(jobs, func(job survey.Job) bool { return job.Root == root })
			if gone && len(m.hints) > 0 {
				s.refreshHints()
			}
			return gone
		})
		s.publish()
	})
	for _, job := range jobs {
		if ctx.Err() != nil {
			return
		}
		err := s.run(ctx, job, func(r survey.Report) { s.unlessCancelled(ctx, func() { s.accept(job.Root, r) }) })
		if err != nil {
			s.unlessCancelled(ctx, func() { s.alert(err.Error()) })
		}
	}
	s.unlessCancelled(ctx, func() {
		s.busy = false
		s.release(nil)
		s.forgetFiles()
	})
}

// jobs puts first the module that was last edited.
func (s *session) jobs(ctx context.Context) (jobs []survey.Job) {
	var (
		recent []file
		all    settingsByFolder
		open   = map[string]string{}
	)
	s.unlessCancelled(ctx, func() {
		all = maps.Clone(s.settings)
		for path, f := range s.files {
			if f.open {
				recent, open[path] = append(recent, *f), f.text.String()
			}
		}
	})
	slices.SortFunc(recent, func(a, b file) int { return cmp.Compare(b.touched, a.touched) })
	seen := map[string]bool{"": true}
	for _, f := range recent {
		if root := survey.Root(f.path); !seen[root] {
			seen[root] = true
			settings := all.at(f.path)
			if job := (survey.Job{Root: root, Open: open, BuildFlags: settings.buildFlags, Env: settings.env}); job.Concerned() {
				jobs = append(jobs, job)
			}
		}
	}
	return jobs
}

func (s *session) accept(root string, r survey.Report) {
	for path, text := range r.Sources {
		if f := s.file(path); !f.open {
			s.change(f, protocol.ContentChange{Text: string(text)})
		}
	}
	if s.modules[root] == nil {
		s.modules[root] = new(module)
	}
	if s.modules[root].accept(r) {
		s.refreshHints()
	}
	s.publish()
	for _, fault := range r.Faults {
		s.alert(fault)
	}
	if r.Cause != "" && r.Cause != s.cause {
		s.cause = r.Cause
		s.toEditor(message("window/logMessage", protocol.SeverityLog, "not analyzed: "+r.Cause))
	}
}

// alert tells of a fault without nagging: it will come again with every keystroke.
func (s *session) alert(fault string) {
	s.toEditor(message("window/logMessage", protocol.SeverityError, fault))
	if summary, _, _ := strings.Cut(fault, "\n"); len(s.alerts) < maxAlerts && !slices.Contains(s.alerts, summary) {
		s.alerts = append(s.alerts, summary)
		s.toEditor(message("window/showMessage", protocol.SeverityWarning, summary))
	}
}

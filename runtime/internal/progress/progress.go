// Package progress owns the line that a long transfer shows on a terminal.
package progress

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/commopt/commopt/internal/job/control/settings"
)

const (
	patience = time.Second
	interval = 200 * time.Millisecond

	// overwrite moves up a line and clears it. The launcher passes on only whole
	// lines, so a carriage return would not do.
	overwrite = "\x1b[A\x1b[2K"
)

// A Meter reports on one file. The nil Meter shows nothing.
type Meter struct {
	out         io.Writer
	now         func() time.Time
	name        string
	start, next time.Time
	shown       bool
}

// New returns a meter on standard error, or nil if nobody is watching that.
func New(path string) *Meter {
	if !settings.ShowsProgress(os.Stderr) {
		return nil
	}
	return newMeter(path, os.Stderr, time.Now)
}

func newMeter(path string, out io.Writer, now func() time.Time) *Meter {
	// The name is cut short, since a line that wraps cannot be overwritten.
	return &Meter{out: out, now: now, name: fmt.Sprintf("%.24q", filepath.Base(path)), start: now(), next: now().Add(patience)}
}

// Show says how much of a stage is done. If total is 0, done counts bytes of an unknown number.
func (m *Meter) Show(stage string, done, total int64) {
	if m == nil || m.now().Before(m.next) {
		return
	}
	if m.next = m.now().Add(interval); total > 0 {
		m.print(fmt.Sprintf("%s, %d%%", stage, 100*min(done, total)/total))
	} else {
		m.print(fmt.Sprintf("%s, %d MB", stage, done/1e6))
	}
}

// Finish replaces the line, if there is one, by the outcome.
func (m *Meter) Finish(err error) {
	switch {
	case m == nil || !m.shown:
	case err != nil:
		m.print("failed")
	default:
		m.print(fmt.Sprintf("done in %.1f s", m.now().Sub(m.start).Seconds()))
	}
}

func (m *Meter) print(state string) {
	line := m.name + ": " + state + "\n"
	if m.shown {
		line = overwrite + line
	}
	m.shown = true
	_, _ = io.WriteString(m.out, line)
}

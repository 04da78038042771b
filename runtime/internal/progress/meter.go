package progress

import (
	"fmt"
	"path/filepath"
)

// A Meter reports on one file. The nil Meter shows nothing.
type Meter struct {
	line
	name string
}

// New returns a meter on standard error, or nil if nobody is watching that.
func New(path string) *Meter {
	if l, watched := watchedLine(); watched {
		return newMeter(path, l)
	}
	return nil
}

func newMeter(path string, l line) *Meter {
	l.begin()
	return &Meter{l, fmt.Sprintf("%.24q", filepath.Base(path))}
}

// Show says how much of a stage is done. If total is 0, done counts bytes of an unknown number.
func (m *Meter) Show(stage string, done, total int64) {
	if m == nil {
		return
	}
	if _, due := m.due(); due && total > 0 {
		m.draw(fmt.Sprintf("%s: %s, %d%%", m.name, stage, 100*min(done, total)/total))
	} else if due {
		m.draw(fmt.Sprintf("%s: %s, %d MB", m.name, stage, done/1e6))
	}
}

// Finish replaces the line, if there is one, by the outcome.
func (m *Meter) Finish(err error) {
	if m == nil || !m.shown {
		return
	}
	outcome := "failed"
	if err == nil {
		outcome = fmt.Sprintf("done in %.1f s", m.now().Sub(m.start).Seconds())
	}
	_, _ = fmt.Fprintf(m.out, "%s: %s%s\n", m.name, outcome, clearRest)
}
